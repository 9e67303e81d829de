//! The values that go to and come from either kind of database.

use std::borrow::Cow;
use std::vec::IntoIter;

use sqlx::{Arguments, Encode, Type};

use crate::StoreError;

/// A statement's parameter, or a column of its result.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Flag(bool),
    Text(Option<Cow<'static, str>>),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// A value for each column of a result. NULL is `Integer(None)`, whatever the column's type.
pub(crate) type Row = Vec<Value>;

/// Inserts rows of `width` values each. The statement is `head`, then the rows, then `tail`.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Insertion {
    pub head: String,
    pub tail: String,
    pub width: usize,
    pub values: Vec<Value>,
}

/// A type that is read from the next columns of a row. Columns of another type give `None`.
pub(crate) trait Decode: Sized {
    fn decode(columns: &mut IntoIter<Value>) -> Option<Self>;
}

/// Has a struct read from columns that are in the order of these fields.
macro_rules! decode_fields {
    ($type:ty: $($field:ident),*) => {
        impl $crate::value::Decode for $type {
            fn decode(columns: &mut std::vec::IntoIter<$crate::value::Value>) -> Option<Self> {
                Some(Self { $($field: $crate::value::Decode::decode(columns)?),* })
            }
        }
    };
}
pub(crate) use decode_fields;

impl Value {
    /// Roughly what the value takes in memory.
    pub fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) => size_of::<Self>() + bytes.len(),
            Self::Text(Some(Cow::Owned(text))) => size_of::<Self>() + text.len(),
            _ => size_of::<Self>(),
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
pub(crate) fn arguments<DB: sqlx::Database>(values: Vec<Value>) -> Result<DB::Arguments, StoreError>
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
