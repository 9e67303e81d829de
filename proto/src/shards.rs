//! Shards of training to messages, and back. The protocol calls a shard a `Piece`.

use blondie_training::Shard;
use bytes::Bytes;
use tonic::Status;

use crate::MAX_SHARD_BYTES;
use crate::wire::to_worker::Message;
use crate::wire::{Chunk, Piece};

/// A stream keeps a buffer for its longest message, so this is far below the most that a message may have.
const CHUNK_BYTES: usize = 128 << 10;

impl Chunk {
    /// The chunks of some bytes, which share them.
    pub fn cut(batch: u64, bytes: &Bytes) -> impl Iterator<Item = Self> {
        bytes.chunks(CHUNK_BYTES).map(move |part| Self { batch, data: bytes.slice_ref(part) })
    }
}

/// The coordinator's end of one stream. The shards of a round share their start, so a stream gets that once.
#[derive(Default)]
pub struct ShardSender {
    previous_start: Bytes,
}

impl ShardSender {
    /// The messages of a batch that is one shard, and how many of the shard's bytes they carry.
    pub fn messages(&mut self, batch: u64, shard: &Shard, announce: bool) -> (Vec<Message>, usize) {
        let previous = std::mem::replace(&mut self.previous_start, shard.start.clone());
        let start = if std::ptr::eq(&*previous, &*shard.start) { Bytes::new() } else { shard.start.clone() };
        let chunks = Chunk::cut(batch, &start).chain(Chunk::cut(batch, &shard.share)).map(Message::Chunk);
        let end = Message::Piece(Piece { batch, start_bytes: start.len() as u64, announce });
        (chunks.chain([end]).collect(), start.len() + shard.share.len())
    }
}

/// The worker's end of one stream. A coordinator sends one shard at a time.
#[derive(Default)]
pub struct ShardReceiver {
    chunks: Vec<u8>,
    previous_start: Bytes,
}

impl ShardReceiver {
    /// Keeps a chunk, unless it makes the shard too long.
    pub fn add(&mut self, chunk: &Chunk) -> Result<(), Status> {
        if self.chunks.len() + chunk.data.len() > MAX_SHARD_BYTES {
            return Err(Status::failed_precondition(format!("it sends a piece of over {MAX_SHARD_BYTES} bytes")));
        }
        self.chunks.extend_from_slice(&chunk.data);
        Ok(())
    }

    /// The shard that the chunks so far make, without any genome that it wants.
    pub fn finish(&mut self, end: Piece) -> Shard {
        let mut share = Bytes::from(std::mem::take(&mut self.chunks));
        if end.start_bytes > 0 {
            self.previous_start = share.split_to(share.len().min(end.start_bytes as usize));
        }
        Shard { start: self.previous_start.clone(), share, genome: None }
    }
}
