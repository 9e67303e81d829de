//! The lines of a stream, whatever they end in, within a bound.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

/// A line that is too long fails its game. One that is this long is taken never to end, and so is such a game.
const HOPELESS_BYTES: usize = 64 << 20;

/// A line that is not ASCII is decoded together with so many bytes after it.
/// One name is too little to tell a code page by.
const STRETCH_BYTES: u64 = 256 << 10;

/// So much of a stretch's text is plenty to tell its code page by.
const SAMPLE_BYTES: usize = 8 << 10;

/// The domain that chardetng is told a file is from.
/// Where a few letters fit several code pages, it then takes Windows-1252.
const WESTERN: &[u8] = b"nl";

pub(super) struct Lines<R: ?Sized> {
    after_return: bool,
    /// Lines that have been looked at, but not read yet.
    ahead: VecDeque<io::Result<Line>>,
    /// How many bytes the source has given.
    consumed: u64,
    /// The source's latest bytes, for a reader that writes them out again.
    pub kept: Option<VecDeque<u8>>,
    /// The latest line's number, from 1.
    pub number: u64,
    /// The encoding of the latest line that was not ASCII.
    pub encoding: &'static Encoding,
    source: R,
}

pub(super) enum Line<T = Text> {
    Text(T),
    TooLong,
    End,
}

/// A line's bytes, and where they start in the stream.
type Undecoded = (Vec<u8>, u64);

/// A line without the blanks at its end.
pub(super) struct Text {
    pub text: String,
    /// Where the text ends in the stream.
    end: u64,
    /// For each length that the rest of the text can have, the rest's bytes in the stream. Empty if they are the same.
    rest_bytes: Vec<u32>,
    encoding: &'static Encoding,
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow)
}

/// The lines of a file of games or positions, decoded as [`super::Reader`] does.
pub fn text_lines(source: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    let mut lines = Lines::new(source);
    let text = |line| match line {
        Line::Text(Text { text, .. }) => Some(Ok(text)),
        Line::TooLong => Some(Err(io::Error::other(format!("a line is over {MAX_LINE_BYTES} bytes")))),
        Line::End => None,
    };
    std::iter::from_fn(move || <Lines<dyn BufRead>>::read(&mut lines).map_or_else(|error| Some(Err(error)), text))
}

impl Text {
    fn new((bytes, start): Undecoded, encoding: &'static Encoding) -> Self {
        if let Some(Cow::Borrowed(unchanged)) = encoding.decode_without_bom_handling_and_without_replacement(&bytes) {
            let text = unchanged.trim_end().to_owned();
            return Self { end: start + text.len() as u64, text, rest_bytes: Vec::new(), encoding };
        }
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut text = String::new();
        let mut bytes_before = vec![0];
        for (count, byte) in (1..).zip(bytes) {
            let mut letters = [0; 16];
            let (_, _, length, _) = decoder.decode_to_utf8(&[byte], &mut letters, false);
            text.push_str(&String::from_utf8_lossy(&letters[..length]));
            bytes_before.resize(text.len() + 1, count);
        }
        text.truncate(text.trim_end().len());
        let length = bytes_before[text.len()];
        let rest_bytes = bytes_before[..=text.len()].iter().rev().map(|before| length - before).collect();
        Self { text, end: start + u64::from(length), rest_bytes, encoding }
    }

    /// The place in the stream where the `rest` of the text starts.
    pub fn place_of(&self, rest: &str) -> u64 {
        self.end.saturating_sub(self.rest_bytes.get(rest.len()).map_or(rest.len() as u64, |&bytes| bytes.into()))
    }

    /// A longer text that ends with this line.
    pub fn as_end_of(&self, text: String) -> Self {
        Self { text, rest_bytes: self.rest_bytes.clone(), ..*self }
    }
}

impl<R: BufRead> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            after_return: false,
            ahead: VecDeque::new(),
            consumed: 0,
            kept: None,
            number: 0,
            encoding: UTF_8,
        }
    }
}

impl Lines<dyn BufRead + '_> {
    pub fn read(&mut self) -> io::Result<Line> {
        self.number += 1;
        if self.ahead.is_empty() {
            self.read_ahead();
        }
        let line = self.ahead.pop_front().unwrap_or(Ok(Line::End));
        if let Ok(Line::Text(line)) = &line
            && !line.text.is_ascii()
        {
            self.encoding = line.encoding;
        }
        line
    }

    /// The line after the next `skipped` ones, if it and they are text.
    pub fn peek(&mut self, skipped: usize) -> Option<&Text> {
        while self.ahead.len() <= skipped && self.ahead.back().is_none_or(|line| matches!(line, Ok(Line::Text(_)))) {
            self.read_ahead();
        }
        if let Ok(Line::Text(text)) = self.ahead.get(skipped)? { Some(text) } else { None }
    }

    /// Passes over lines that have been looked at.
    pub fn skip(&mut self, count: usize) {
        for _ in 0..count {
            drop(self.read());
        }
    }

    /// Takes the kept bytes up to a place in the stream, and gives where they begin.
    pub fn take_kept(&mut self, end: u64) -> (u64, Vec<u8>) {
        let kept = self.kept.get_or_insert_default();
        let start = self.consumed - kept.len() as u64;
        (start, kept.drain(..(end.clamp(start, self.consumed) - start) as usize).collect())
    }

    /// Reads one line of ASCII, or else a stretch of lines.
    fn read_ahead(&mut self) {
        let limit = self.consumed + STRETCH_BYTES;
        let mut lines = Vec::new();
        let mut sample = Vec::new();
        loop {
            let line = self.read_source();
            let is_text = matches!(line, Ok(Line::Text(_)));
            if let Ok(Line::Text((bytes, _))) = &line
                && sample.len() < SAMPLE_BYTES
                && !bytes.is_ascii()
            {
                sample.extend(bytes.iter().chain(b"\n"));
            }
            lines.push(line);
            if !is_text || sample.is_empty() || self.consumed >= limit {
                break;
            }
        }
        let encoding = if sample.is_empty() { UTF_8 } else { encoding_of(&sample) };
        let decoded = |line| match line {
            Line::Text(bytes) => Line::Text(Text::new(bytes, encoding)),
            Line::TooLong => Line::TooLong,
            Line::End => Line::End,
        };
        self.ahead.extend(lines.into_iter().map(|line| line.map(decoded)));
    }

    fn read_source(&mut self) -> io::Result<Line<Undecoded>> {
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
                return Ok(if length > MAX_LINE_BYTES { Line::TooLong } else { Line::Text((bytes, start)) });
            }
        }
    }
}
