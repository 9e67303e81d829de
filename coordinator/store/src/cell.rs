//! A value in a query's result, and how it is written.

use std::fmt;

use crate::value::Value;

/// Takes the names of a query's columns, and then each row.
pub(crate) type Take<'a> = &'a mut (dyn FnMut(Vec<Cell>) -> std::io::Result<()> + Send);

/// A value in a query's result. Both databases give the same kinds: a truth value is 1 or 0, and bytes are hex.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// No value.
    Null,
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Real(f64),
    /// Anything else, as the database writes it.
    Text(String),
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<Cell> for serde_json::Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Integer(number) => number.into(),
            Cell::Real(number) => number.into(),
            Cell::Text(text) => text.into(),
        }
    }
}

impl Cell {
    pub(crate) fn of(value: Value) -> Self {
        match value {
            Value::Integer(number) => number.map_or(Self::Null, Self::Integer),
            Value::Real(number) => number.map_or(Self::Null, Self::Real),
            Value::Flag(flag) => Self::Integer(flag.into()),
            Value::Text(text) => text.map_or(Self::Null, |text| Self::Text(text.into())),
            Value::Bytes(bytes) => Self::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
        }
    }

    /// A query's column names as the keys of objects. Two columns may have one name, and two keys may not.
    pub fn keys(names: &[Self]) -> Vec<String> {
        let mut keys: Vec<String> = Vec::new();
        for name in names {
            let mut key = name.to_string();
            while keys.contains(&key) {
                key.push('_');
            }
            keys.push(key);
        }
        keys
    }

    /// A row as an object with the keys of [`Self::keys`].
    pub fn object(keys: &[String], row: Vec<Self>) -> serde_json::Value {
        keys.iter().cloned().zip(row).collect()
    }

    /// A row as a line of CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn csv_line(row: &[Self]) -> std::io::Result<Vec<u8>> {
        let defuse =
            |text: String| match text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err() {
                true => format!("'{text}"),
                false => text,
            };
        let mut line = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        line.write_record(row.iter().map(Self::to_string).map(defuse))?;
        line.into_inner().map_err(|error| error.into_error())
    }
}
