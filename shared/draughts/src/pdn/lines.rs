//! The lines of a stream, whatever they end in, within a bound.

use std::collections::VecDeque;
use std::io::{self, BufRead};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

/// A line that is too long fails its game. One that is this long is taken never to end.
const HOPELESS_BYTES: usize = 64 << 20;

pub(super) struct Lines<R> {
    source: R,
    after_return: bool,
    /// Lines that have been looked at, but not read yet.
    ahead: VecDeque<io::Result<Line>>,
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
        Self { source, after_return: false, ahead: VecDeque::new(), number: 0 }
    }

    pub fn read(&mut self) -> io::Result<Line> {
        self.number += 1;
        self.ahead.pop_front().unwrap_or_else(|| self.read_source())
    }

    /// The text of the line after the next `skipped` ones, if it and they are text.
    pub fn peek(&mut self, skipped: usize) -> Option<&str> {
        while self.ahead.len() <= skipped && self.ahead.back().is_none_or(|line| matches!(line, Ok(Line::Text(_)))) {
            let line = self.read_source();
            self.ahead.push_back(line);
        }
        if let Ok(Line::Text(text)) = self.ahead.get(skipped)? { Some(text) } else { None }
    }

    /// Passes over lines that have been looked at.
    pub fn skip(&mut self, count: usize) {
        self.ahead.drain(..count);
        self.number += count as u64;
    }

    fn read_source(&mut self) -> io::Result<Line> {
        let (mut bytes, mut length) = (Vec::new(), 0);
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
