//! Cuts the bytes of training into messages.

use bytes::Bytes;

use crate::wire::Chunk;

/// A stream keeps a buffer for its longest message, so this is far below the most that a message may have.
const CHUNK_BYTES: usize = 128 << 10;

impl Chunk {
    /// The chunks of some bytes, which share them.
    pub fn cut(batch: u64, bytes: &Bytes) -> impl Iterator<Item = Self> {
        bytes.chunks(CHUNK_BYTES).map(move |part| Self { batch, data: bytes.slice_ref(part) })
    }
}
