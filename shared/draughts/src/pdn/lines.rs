//! The lines of a stream, whatever they end in, within a bound.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use encoding_rs::WINDOWS_1252;

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

/// A line that is too long fails its game. One that is this long is taken never to end, and so is such a game.
const HOPELESS_BYTES: usize = 64 << 20;

pub(super) struct Lines<R> {
    source: R,
    after_return: bool,
    /// Lines that have been looked at, but not read yet.
    ahead: VecDeque<io::Result<Line>>,
    /// How many bytes the source has given.
    consumed: u64,
    /// The latest of those bytes, for a reader that writes them out again.
    pub kept: Option<VecDeque<u8>>,
    /// The latest line's number, from 1.
    pub number: u64,
}

pub(super) enum Line {
    Text(Text),
    TooLong,
    End,
}

/// A line without the blanks at its end.
pub(super) struct Text {
    pub text: String,
    /// Where that ends in the stream.
    pub end: u64,
    /// Otherwise each character was one byte.
    pub is_utf8: bool,
}

/// UTF-8, or else Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0.into(), String::from)
}

impl Text {
    fn new(bytes: Vec<u8>, start: u64) -> Self {
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        let mut text = decode(&bytes);
        text.truncate(text.trim_end().len());
        let mut line = Self { text, end: start, is_utf8 };
        line.end += line.bytes_of(&line.text);
        line
    }

    /// How many bytes a part of it has in the stream.
    pub fn bytes_of(&self, part: &str) -> u64 {
        (if self.is_utf8 { part.len() } else { part.chars().count() }) as u64
    }
}

impl<R: BufRead> Lines<R> {
    pub fn new(source: R) -> Self {
        Self { source, after_return: false, ahead: VecDeque::new(), consumed: 0, kept: None, number: 0 }
    }

    pub fn read(&mut self) -> io::Result<Line> {
        self.number += 1;
        self.ahead.pop_front().unwrap_or_else(|| self.read_source())
    }

    /// The line after the next `skipped` ones, if it and they are text.
    pub fn peek(&mut self, skipped: usize) -> Option<&Text> {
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

    /// Takes the kept bytes up to a place in the stream, and gives where they begin.
    pub fn take_kept(&mut self, end: u64) -> (u64, Vec<u8>) {
        let kept = self.kept.get_or_insert_default();
        let start = self.consumed - kept.len() as u64;
        (start, kept.drain(..(end.clamp(start, self.consumed) - start) as usize).collect())
    }

    fn read_source(&mut self) -> io::Result<Line> {
        let mut bytes = Vec::new();
        let mut length = 0;
        loop {
            let buffer = self.source.fill_buf()?;
            let is_over = buffer.is_empty();
            let skipped = usize::from(self.after_return && buffer.first() == Some(&b'\n'));
            let end = buffer[skipped..].iter().position(|byte| matches!(byte, b'\n' | b'\r')).map(|end| skipped + end);
            let part = &buffer[skipped..end.unwrap_or(buffer.len())];
            length += part.len();
            match length {
                0 if is_over => return Ok(Line::End),
                ..=MAX_LINE_BYTES => bytes.extend(part),
                HOPELESS_BYTES.. => return Err(io::Error::other(format!("a line is over {MAX_LINE_BYTES} bytes"))),
                _ => {}
            }
            let start = self.consumed + (skipped + part.len()) as u64 - length as u64;
            let used = end.map_or(buffer.len(), |end| end + 1);
            if let Some(kept) = &mut self.kept {
                if kept.len() > HOPELESS_BYTES {
                    return Err(io::Error::other(format!("a game is over {HOPELESS_BYTES} bytes")));
                }
                kept.extend(&buffer[..used]);
            }
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.source.consume(used);
            self.consumed += used as u64;
            if end.is_some() || is_over {
                return Ok(if length > MAX_LINE_BYTES { Line::TooLong } else { Line::Text(Text::new(bytes, start)) });
            }
        }
    }
}
