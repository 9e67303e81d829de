//! An output that can be written again from its start, although what it has passed on cannot be taken back.

use std::io::{self, Write};

use blake3::Hasher;

pub(super) struct Resumable<W> {
    out: W,
    passed_on: Hasher,
    /// The bytes since [`Self::rewind`], until they have proved to be those that were passed on.
    repeated: Option<Hasher>,
}

impl<W> Resumable<W> {
    pub fn new(out: W) -> Self {
        Self { out, passed_on: Hasher::new(), repeated: None }
    }

    /// The next bytes have to repeat all that were written so far, and only those after them are passed on.
    pub fn rewind(&mut self) {
        self.repeated = (self.passed_on.count() > 0).then(Hasher::new);
    }

    /// Whether the bytes since [`Self::rewind`] are fewer than before, or differ.
    pub fn is_behind(&self) -> bool {
        self.repeated.is_some()
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

impl<W: Write> Write for Resumable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(repeated) = &mut self.repeated else {
            let count = self.out.write(bytes)?;
            self.passed_on.update(&bytes[..count]);
            return Ok(count);
        };
        let count = (self.passed_on.count() - repeated.count()).min(bytes.len() as u64) as usize;
        repeated.update(&bytes[..count]);
        if repeated.count() == self.passed_on.count() {
            if repeated.finalize() != self.passed_on.finalize() {
                return Err(io::ErrorKind::InvalidData.into());
            }
            self.repeated = None;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
