//! A row that has come from the holder, and how it is read as a tuple.

use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, TypeInfo, ValueRef};

use crate::value::Value;

/// A value for each column. NULL is `Integer(None)`.
#[derive(Serialize, Deserialize)]
pub(crate) struct HeldRow(pub(super) Vec<Value>);

impl HeldRow {
    pub(super) fn of(row: &SqliteRow) -> sqlx::Result<Self> {
        let value = |column| {
            let raw = row.try_get_raw(column)?;
            Ok(match raw.type_info().name() {
                _ if raw.is_null() => Value::Integer(None),
                "INTEGER" => Value::Integer(Some(row.try_get_unchecked(column)?)),
                "REAL" => Value::Real(Some(row.try_get_unchecked(column)?)),
                "BLOB" => Value::Bytes(row.try_get_unchecked(column)?),
                _ => Value::from(row.try_get_unchecked::<String, _>(column)?),
            })
        };
        (0..row.len()).map(value).collect::<sqlx::Result<_>>().map(Self)
    }

    /// Reads a column as sqlx reads one of its own rows.
    pub fn try_get<T: FromValue>(&self, column: usize) -> sqlx::Result<T> {
        let wrong_type = || sqlx::Error::ColumnDecode { index: column.to_string(), source: "another type".into() };
        self.0.get(column).and_then(T::from_value).ok_or_else(wrong_type)
    }
}

pub(crate) trait FromValue: Sized {
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty: $pattern:pat => $read:expr;)*) => {$(
        impl FromValue for $type {
            fn from_value(value: &Value) -> Option<Self> {
                if let $pattern = value { Some($read) } else { None }
            }
        }
    )*};
}

from_value! {
    i64: Value::Integer(Some(number)) => *number;
    bool: Value::Integer(Some(number)) => *number != 0;
    f64: Value::Real(Some(number)) => *number;
    String: Value::Text(Some(text)) => text.to_string();
    Vec<u8>: Value::Bytes(bytes) => bytes.clone();
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: &Value) -> Option<Self> {
        if matches!(value, Value::Integer(None)) { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// A tuple that a [`HeldRow`] can be read as.
pub(crate) trait FromHeldRow: Sized {
    fn from_held_row(row: &HeldRow) -> sqlx::Result<Self>;
}

/// Implements [`FromHeldRow`] for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($first:ident $($other:ident)*) => {
        impl<$first: FromValue, $($other: FromValue),*> FromHeldRow for ($first, $($other,)*) {
            fn from_held_row(row: &HeldRow) -> sqlx::Result<Self> {
                let mut columns = 0..;
                let mut next = || columns.next().unwrap_or_default();
                Ok((row.try_get::<$first>(next())?, $(row.try_get::<$other>(next())?,)*))
            }
        }
        tuples!($($other)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
