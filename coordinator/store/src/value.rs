//! The values that go to either kind of database, and the rows that come back.

use std::borrow::Cow;

/// A statement's parameter, or a field of a row.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Flag(bool),
    Text(Option<Cow<'static, str>>),
    Bytes(Vec<u8>),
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

    /// What a null is read as, whatever its column.
    pub const NULL: Self = Self::Integer(None);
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

/// What a column can be read as.
pub(crate) trait Field: Sized {
    fn read(value: Value) -> Option<Self>;
}

macro_rules! field {
    ($($type:ty { $($pattern:pat => $field:expr),* })*) => {$(
        impl Field for $type {
            fn read(value: Value) -> Option<Self> {
                match value {
                    $($pattern => Some($field),)*
                    _ => None,
                }
            }
        }
    )*};
}

field! {
    i64 { Value::Integer(Some(number)) => number }
    f64 { Value::Real(Some(number)) => number, Value::Integer(Some(number)) => number as f64 }
    bool { Value::Flag(flag) => flag, Value::Integer(Some(number)) => number != 0 }
    String { Value::Text(Some(text)) => text.into_owned() }
    Vec<u8> { Value::Bytes(bytes) => bytes, Value::Text(Some(text)) => text.into_owned().into_bytes() }
}

impl<T: Field> Field for Option<T> {
    fn read(value: Value) -> Option<Self> {
        if matches!(value, Value::Integer(None)) { Some(None) } else { T::read(value).map(Some) }
    }
}

/// A tuple that a row can be read as.
pub(crate) trait Record: Sized {
    fn read(row: Vec<Value>) -> Option<Self>;
}

macro_rules! records {
    () => {};
    ($first:ident $($field:ident)*) => {
        impl<$first: Field, $($field: Field),*> Record for ($first, $($field),*) {
            fn read(row: Vec<Value>) -> Option<Self> {
                let mut row = row.into_iter();
                Some(($first::read(row.next()?)?, $($field::read(row.next()?)?),*))
            }
        }
        records!($($field)*);
    };
}

records!(A B C D E F G H I J K L M N);
