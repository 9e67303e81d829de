//! Reads text as people save it: UTF-8, with or without a BOM, or UTF-16 with one.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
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
    open_with_form(path).map(|(text, _)| text)
}

/// [`open`], for a file that is to be written again in the form that it has.
pub fn open_with_form(path: &Path) -> Result<(impl BufRead + use<>, Form), Unreadable> {
    let open = || {
        let source: Box<dyn Read + Send> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut source = BufReader::new(source);
        let is_gzip = source.fill_buf()?.starts_with(&[0x1f, 0x8b]);
        let bytes: Box<dyn Read + Send> =
            if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        with_form(bytes)
    };
    open().map_err(|error| Unreadable::new(path, error))
}

/// A stream's text without its BOM, and its form. Only UTF-16 is converted, to UTF-8. Any other bytes stay as they are.
pub fn with_form<R: Read>(mut source: R) -> io::Result<(impl BufRead + use<R>, Form)> {
    let mut start = Vec::new();
    source.by_ref().take(3).read_to_end(&mut start)?;
    let form = Form(Encoding::for_bom(&start).map(|(encoding, _)| encoding));
    Ok((decoded(io::Cursor::new(start).chain(source)), form))
}

/// The encoding that a file's BOM names, if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Form(Option<&'static Encoding>);

impl Form {
    /// Writes what a file of this form starts with.
    pub fn begin(self, out: &mut impl Write) -> io::Result<()> {
        self.write(out, if self.0.is_some() { "\u{feff}".as_bytes() } else { &[] })
    }

    /// Writes some of the text that was read from such a file, as the file had it.
    pub fn write(self, out: &mut impl Write, text: &[u8]) -> io::Result<()> {
        let Some(utf16) = self.0.filter(|&encoding| encoding != UTF_8) else { return out.write_all(text) };
        let order = if utf16 == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        out.write_all(&Vec::from_iter(String::from_utf8_lossy(text).encode_utf16().flat_map(order)))
    }
}

/// A text that is safe to show in a terminal or a picture. A character that a terminal would obey, or that XML forbids,
/// is spelt as in JSON. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// A whole small text. A byte that is not UTF-8, as in a Latin-1 comment, becomes U+FFFD.
pub fn read_all(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if decoded(source).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {MAX_BYTES} bytes")));
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A path that may begin with `~`, which a shell leaves alone inside a word.
pub fn at_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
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
    let mut bytes = decoded(source).bytes();
    let mut after_return = false;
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
