//! Writes rows as an aligned table, CSV or JSON, as they arrive.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use blondie_input::text::printable;
use blondie_store::Cell;
use unicode_width::UnicodeWidthStr;

/// A table's columns fit this many rows. Later ones are printed as they come, so that memory stays bounded.
const ROWS_MEASURED: usize = 2000;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    /// With a header row
    Csv,
    /// An array with an object for each row
    Json,
}

/// Takes the columns' names as its first row.
pub struct Rows {
    format: Format,
    out: BufWriter<Stdout>,
    /// A file gets the exact values.
    is_terminal: bool,
    count: usize,
    /// A table's first rows.
    held: Vec<Vec<Cell>>,
    /// The keys of JSON's objects.
    keys: Vec<String>,
    /// For each column of a table, its width and whether it holds numbers.
    layout: Vec<(usize, bool)>,
}

/// Short enough to read, and with nothing that a terminal would obey.
fn for_terminal(cell: &Cell) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    match cell {
        Cell::Real(number) if number.abs() >= 0.001 => {
            format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').into()
        }
        _ => cell.to_string().chars().map(escaped).collect(),
    }
}

impl Rows {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            out: BufWriter::new(io::stdout()),
            is_terminal: io::stdout().is_terminal(),
            count: 0,
            held: Vec::new(),
            keys: Vec::new(),
            layout: Vec::new(),
        }
    }

    pub fn push(&mut self, row: Vec<Cell>) -> io::Result<()> {
        self.count += 1;
        match self.format {
            Format::Csv if self.is_terminal => {
                write!(self.out, "{}", printable(&String::from_utf8_lossy(&Cell::csv_line(&row)?)))
            }
            Format::Csv => self.out.write_all(&Cell::csv_line(&row)?),
            Format::Json if self.count == 1 => {
                self.keys = Cell::keys(&row);
                self.out.write_all(b"[")
            }
            Format::Json => {
                let object = Cell::object(&self.keys, row).to_string();
                write!(self.out, "{}\n  {}", if self.count > 2 { "," } else { "" }, printable(&object))
            }
            Format::Table if self.count > ROWS_MEASURED => self.write_aligned(&row),
            Format::Table => {
                self.held.push(row);
                if self.count == ROWS_MEASURED { self.write_held() } else { Ok(()) }
            }
        }
    }

    fn write_held(&mut self) -> io::Result<()> {
        let held = std::mem::take(&mut self.held);
        let Some((names, body)) = held.split_first() else { return Ok(()) };
        let measure = |column: usize| {
            let width = held.iter().map(|row| for_terminal(&row[column]).width()).fold(0, usize::max);
            (width, body.iter().any(|row| matches!(row[column], Cell::Integer(_) | Cell::Real(_))))
        };
        self.layout = (0..names.len()).map(measure).collect();
        let rule: Vec<Cell> = self.layout.iter().map(|(width, _)| Cell::Text("-".repeat(*width))).collect();
        [names, &rule].into_iter().chain(body).try_for_each(|row| self.write_aligned(row))
    }

    fn write_aligned(&mut self, row: &[Cell]) -> io::Result<()> {
        let pad = |(cell, &(width, numeric)): (&Cell, &(usize, bool))| {
            let text = for_terminal(cell);
            let padding = " ".repeat(width.saturating_sub(text.width()));
            if numeric { padding + &text } else { text + &padding }
        };
        writeln!(self.out, "{}", row.iter().zip(&self.layout).map(pad).collect::<Vec<_>>().join("  ").trim_end())
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.format {
            Format::Table => self.write_held()?,
            Format::Json => self.out.write_all(if self.count > 1 { b"\n]\n" } else { b"]\n" })?,
            Format::Csv => {}
        }
        self.out.flush()
    }
}
