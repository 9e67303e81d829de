//! Puts pieces of training together from their chunks.

use blondie_methods::Piece;
use blondie_proto::{MAX_PIECE_BYTES, wire};
use bytes::Bytes;
use tonic::Status;

/// What one stream has sent so far. A coordinator sends one piece at a time.
#[derive(Default)]
pub(crate) struct Arriving {
    chunks: Vec<u8>,
    previous_start: Bytes,
}

impl Arriving {
    pub fn add(&mut self, chunk: &wire::Chunk) -> Result<(), Status> {
        if self.chunks.len() + chunk.data.len() > MAX_PIECE_BYTES {
            return Err(Status::failed_precondition(format!("it sends a piece of over {MAX_PIECE_BYTES} bytes")));
        }
        self.chunks.extend_from_slice(&chunk.data);
        Ok(())
    }

    pub fn finish(&mut self, piece: wire::Piece) -> Piece {
        let mut examples = Bytes::from(std::mem::take(&mut self.chunks));
        if piece.start_bytes > 0 {
            self.previous_start = examples.split_to(examples.len().min(piece.start_bytes as usize));
        }
        Piece { start: self.previous_start.clone(), examples }
    }
}
