//! Reads text as people save it: UTF-8, with or without a BOM, or UTF-16 with one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// A file that the user has named cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    path: PathBuf,
    cause: String,
}

impl Unreadable {
    /// The error for a file, and what is wrong with it.
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

/// The longest file that is read whole, and the longest line.
const MAX_BYTES: usize = 1 << 20;

fn decoded(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// A file of any size that the user has named, or standard input for `-`. It may be compressed with gzip.
pub fn open(path: &Path) -> Result<impl BufRead + use<>, Unreadable> {
    let unreadable = |error| Unreadable::new(path, error);
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let mut source = BufReader::new(source);
    let is_gzip = source.fill_buf().map_err(unreadable)?.starts_with(&[0x1f, 0x8b]);
    Ok(decoded(if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) as Box<dyn Read> }))
}

/// A whole small text. A byte that is not UTF-8, as in a Latin-1 comment, becomes U+FFFD.
pub fn read_all(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if decoded(source).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {MAX_BYTES} bytes")));
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A whole small file that the user has named.
pub fn read_file(path: &Path) -> Result<String, Unreadable> {
    File::open(path).and_then(read_all).map_err(|error| Unreadable::new(path, error))
}

/// Whether a character is one that editors leave in a text, and that does not show.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Undoes what word processors do to a number or a keyword: other dashes and spaces, and characters that do not show.
pub fn plain(text: &str) -> String {
    let plain = |c| match c {
        '−' | '–' => Some('-'),
        '\u{a0}' | '\u{202f}' => Some(' '),
        other => (!is_invisible(other)).then_some(other),
    };
    text.chars().filter_map(plain).collect()
}

/// The lines of a stream as they arrive, whether they end in LF, CRLF or CR.
pub fn lines(source: impl Read) -> impl Iterator<Item = io::Result<String>> {
    let (mut bytes, mut after_return) = (decoded(source).bytes(), false);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        loop {
            let byte = match bytes.next() {
                Some(Ok(byte)) => byte,
                Some(Err(error)) => return Some(Err(error)),
                None if line.is_empty() => return None,
                None => break,
            };
            match (byte, std::mem::replace(&mut after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => break,
                _ if line.len() == MAX_BYTES => {
                    return Some(Err(io::Error::other(format!("a line is over {MAX_BYTES} bytes"))));
                }
                _ => line.push(byte),
            }
        }
        Some(Ok(String::from_utf8_lossy(&line).into()))
    })
}
