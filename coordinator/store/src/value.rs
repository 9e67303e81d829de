//! The values that go to either kind of database.

use std::borrow::Cow;

use sqlx::{Arguments, Encode, Type};

/// A statement's parameter.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Flag(bool),
    Text(Option<Cow<'static, str>>),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

macro_rules! value_from {
    ($($type:ty: $given:ident => $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($given: $type) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    i64: number => Value::Integer(Some(number));
    u32: number => Value::Integer(Some(number.into()));
    u64: number => Value::Integer(Some(number as i64));
    Option<u64>: number => Value::Integer(number.map(|number| number as i64));
    Option<u32>: number => Value::Integer(number.map(i64::from));
    f64: number => Value::Real(Some(number));
    Option<f64>: number => Value::Real(number);
    bool: flag => Value::Flag(flag);
    &'static str: text => Value::Text(Some(text.into()));
    String: text => Value::Text(Some(text.into()));
    Option<String>: text => Value::Text(text.map(Cow::Owned));
    Vec<u8>: bytes => Value::Bytes(bytes);
}

impl Value {
    /// Roughly what it takes in memory.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Bytes(bytes) => bytes.len(),
                Self::Text(Some(Cow::Owned(text))) => text.len(),
                _ => 0,
            }
    }
}

/// An array of [`Value`]s from expressions of mixed types.
macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::value::Value::from($value)),*] };
}
pub(crate) use values;

/// What some values take in memory, which is no less than they take on the wire.
pub(crate) fn total_size(values: &[Value]) -> usize {
    values.iter().map(Value::size).sum()
}

/// Some values as the arguments of a statement.
pub(crate) fn arguments<DB: sqlx::Database>(values: impl IntoIterator<Item = Value>) -> sqlx::Result<DB::Arguments>
where
    for<'q> Option<i64>: Encode<'q, DB> + Type<DB>,
    for<'q> Option<f64>: Encode<'q, DB> + Type<DB>,
    for<'q> bool: Encode<'q, DB> + Type<DB>,
    for<'q> Option<String>: Encode<'q, DB> + Type<DB>,
    for<'q> Vec<u8>: Encode<'q, DB> + Type<DB>,
{
    let mut arguments = DB::Arguments::default();
    let add = |value| match value {
        Value::Integer(number) => arguments.add(number),
        Value::Real(number) => arguments.add(number),
        Value::Flag(flag) => arguments.add(flag),
        Value::Text(text) => arguments.add(text.map(Cow::into_owned)),
        Value::Bytes(bytes) => arguments.add(bytes),
    };
    values.into_iter().try_for_each(add).map_err(sqlx::Error::Encode)?;
    Ok(arguments)
}
