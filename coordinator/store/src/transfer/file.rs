//! The file that holds one run: gzip over lines of JSON.
//!
//! The first line is `{"format":"blondie-run","version":1}`. Then each table has a line with its `table` and `columns`, and an array
//! for each row, with bytes in base64. The last line counts the `rows`. Later releases read every earlier version.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value as Json, json};

use super::tables::{Kind, Table};
use crate::value::Value;

const FORMAT: &str = "blondie-run";
const VERSION: u64 = 1;

/// The most bytes in the first line, and in any other. A database takes no value of more than 1 GB.
const LONGEST_HEADING: u64 = 1 << 10;
const LONGEST_LINE: u64 = 1_500_000_000;

/// Why a file gives no run.
#[derive(Debug, thiserror::Error)]
pub enum RunFileError {
    /// The file is of some other kind.
    #[error("it is not an exported run")]
    Foreign,
    /// The file has this version of the format.
    #[error("it has version {0} of the format, and this release reads only version {VERSION}; upgrade to import it")]
    Newer(u64),
    /// The file is not as it was written.
    #[error("it is damaged or cut short: {0}")]
    Damaged(String),
}

pub(super) fn damaged(cause: impl ToString) -> RunFileError {
    RunFileError::Damaged(cause.to_string())
}

/// What the lines of a [`Writer`] go through to become a file.
pub(super) fn compressing<W: Write>(out: W) -> GzEncoder<W> {
    GzEncoder::new(out, Compression::new(2))
}

pub(super) struct Writer<W: Write> {
    lines: BufWriter<W>,
    rows: u64,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut writer = Self { lines: BufWriter::new(out), rows: 0 };
        writer.line(&json!({"format": FORMAT, "version": VERSION}))?;
        Ok(writer)
    }

    fn line(&mut self, line: &Json) -> io::Result<()> {
        serde_json::to_writer(&mut self.lines, line)?;
        self.lines.write_all(b"\n")
    }

    pub fn begin(&mut self, table: &Table) -> io::Result<()> {
        self.line(&heading(table))
    }

    pub fn row(&mut self, row: Vec<Value>) -> io::Result<()> {
        let cell = |value| match value {
            Value::Integer(number) => json!(number),
            Value::Real(Some(number)) if !number.is_finite() => json!(number.to_string()),
            Value::Real(number) => json!(number),
            Value::Flag(flag) => json!(flag),
            Value::Text(text) => json!(text),
            Value::Bytes(bytes) => Json::String(BASE64_STANDARD.encode(bytes)),
        };
        self.rows += 1;
        self.line(&row.into_iter().map(cell).collect())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.line(&json!({"rows": self.rows}))?;
        self.lines.flush()
    }
}

fn heading(table: &Table) -> Json {
    json!({"table": table.name, "columns": table.columns().collect::<Vec<_>>()})
}

pub(super) struct Reader<R> {
    lines: BufReader<GzDecoder<BufReader<R>>>,
    line: Vec<u8>,
    rows: u64,
}

impl<R: Read> Reader<R> {
    pub fn new(file: R) -> Result<Self, RunFileError> {
        let mut reader =
            Self { lines: BufReader::new(GzDecoder::new(BufReader::new(file))), line: Vec::new(), rows: 0 };
        let first = reader.next(LONGEST_HEADING);
        match first.as_ref().map(|first| (first["format"].as_str(), first["version"].as_u64())) {
            Ok((Some(FORMAT), Some(VERSION))) => Ok(reader),
            Ok((Some(FORMAT), Some(version))) => Err(RunFileError::Newer(version)),
            Err(_) if reader.line.is_empty() && reader.lines.get_ref().header().is_some() => first.map(|_| reader),
            _ => Err(RunFileError::Foreign),
        }
    }

    fn next(&mut self, longest: u64) -> Result<Json, RunFileError> {
        self.line.clear();
        self.lines.by_ref().take(longest).read_until(b'\n', &mut self.line).map_err(damaged)?;
        // Parsed, each of many short values would take far more memory than its text.
        if self.line.iter().filter(|byte| b",[{".contains(byte)).nth(1 << 20).is_some() {
            return Err(damaged("a line has too many values"));
        }
        serde_json::from_slice(&self.line).map_err(|_| damaged("a line is not JSON"))
    }

    pub fn begin(&mut self, table: &Table) -> Result<(), RunFileError> {
        let is_expected = self.next(LONGEST_HEADING)? == heading(table);
        is_expected.then_some(()).ok_or_else(|| damaged(format!("the table {} is missing", table.name)))
    }

    /// The next row of the table that has begun, if it has one.
    pub fn row(&mut self, kinds: &[Kind]) -> Result<Option<Vec<Value>>, RunFileError> {
        if !self.lines.fill_buf().map_err(damaged)?.starts_with(b"[") {
            return Ok(None);
        }
        let cells = match self.next(LONGEST_LINE)? {
            Json::Array(cells) if cells.len() == kinds.len() => cells,
            _ => return Err(damaged("a row has the wrong number of values")),
        };
        self.rows += 1;
        let row: Option<_> = cells.into_iter().zip(kinds).map(|(cell, &kind)| value(cell, kind)).collect();
        row.map(Some).ok_or_else(|| damaged("a row has a value of the wrong type"))
    }

    /// Reads to the end, where gzip compares its checksum.
    pub fn finish(mut self) -> Result<(), RunFileError> {
        let has_all_rows = self.next(LONGEST_HEADING)? == json!({"rows": self.rows});
        let is_at_end = self.lines.fill_buf().map_err(damaged)?.is_empty()
            && self.lines.get_mut().get_mut().fill_buf().map_err(damaged)?.is_empty();
        (has_all_rows && is_at_end).then_some(()).ok_or_else(|| damaged("it does not end as it should"))
    }
}

fn value(cell: Json, kind: Kind) -> Option<Value> {
    Some(match (kind, cell) {
        (Kind::Integer, Json::Null) => Value::Integer(None),
        (Kind::Integer, cell) => cell.as_i64()?.into(),
        (Kind::Real, Json::Null) => Value::Real(None),
        (Kind::Real, Json::String(text)) => text.parse::<f64>().ok()?.into(),
        (Kind::Real, cell) => cell.as_f64()?.into(),
        (Kind::Flag, cell) => cell.as_bool()?.into(),
        (Kind::Text, Json::Null) => Value::Text(None),
        (Kind::Text, Json::String(text)) => text.into(),
        (Kind::Text, _) => return None,
        (Kind::Bytes, cell) => BASE64_STANDARD.decode(cell.as_str()?).ok()?.into(),
    })
}
