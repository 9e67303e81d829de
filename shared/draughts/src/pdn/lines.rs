//! The lines of a stream, whatever they end in, within a bound.

use std::io::{self, BufRead};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

/// A line that is too long fails its game. One that is this long is taken never to end.
const HOPELESS_BYTES: usize = 64 << 20;

pub(super) struct Lines<R> {
    source: R,
    after_return: bool,
    /// The latest line's number, from 1.
    pub number: u64,
}

pub(super) enum Line {
    Text(String),
    TooLong,
    End,
}

impl<R: BufRead> Lines<R> {
    pub fn new(source: R) -> Self {
        Self { source, after_return: false, number: 0 }
    }

    pub fn read(&mut self) -> io::Result<Line> {
        let (mut bytes, mut length) = (Vec::new(), 0);
        self.number += 1;
        loop {
            let buffer = self.source.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.source.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let (part, is_over) = (&buffer[..end.unwrap_or(buffer.len())], buffer.is_empty());
            length += part.len();
            match length {
                0 if is_over => return Ok(Line::End),
                ..=MAX_LINE_BYTES => bytes.extend(part),
                HOPELESS_BYTES.. => return Err(io::Error::other(format!("a line is over {MAX_LINE_BYTES} bytes"))),
                _ => {}
            }
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = part.len() + usize::from(end.is_some());
            self.source.consume(used);
            if end.is_some() || is_over {
                let text =
                    String::from_utf8(bytes).unwrap_or_else(|error| error.as_bytes().iter().map(latin_1).collect());
                return Ok(if length > MAX_LINE_BYTES { Line::TooLong } else { Line::Text(text) });
            }
        }
    }
}

/// Windows puts curly quotes, dashes and an ellipsis where Latin-1 has control characters.
fn latin_1(&byte: &u8) -> char {
    match byte {
        0x85 => '…',
        0x91 | 0x92 => '\'',
        0x93 => '“',
        0x94 => '”',
        0x96 | 0x97 => '–',
        _ => byte.into(),
    }
}
