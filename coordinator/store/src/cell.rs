//! A value in a query's result, and how it is written.

use std::fmt;

/// A value in a query's result. Both databases give the same kinds: a truth value is 1 or 0, and bytes are hex.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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

    /// A row as an object with those keys.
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
