//! The gRPC protocol between a coordinator and its workers, and its translation to and from the engine's types.

mod backoff;
mod batch;
mod channel;
mod codec;
mod endpoint;
mod heartbeat;
mod results;
mod shards;
mod silence;
mod token;

use std::time::Duration;

pub use backoff::Backoff;
pub use batch::BatchError;
pub use channel::Channel;
pub use endpoint::{AddressError, Endpoint, endpoint, unreachable};
pub use heartbeat::heartbeat_service;
pub use results::ResultsError;
pub use shards::{ShardReceiver, ShardSender};
pub use silence::{PING_TIMEOUT, SilenceWaiver, WatchedStream};
pub use token::{Token, TokenError};

/// The code generated from the files in `blondie/v1`. Each direction has one envelope for all its messages.
#[allow(missing_docs, clippy::all)]
pub mod wire {
    tonic::include_proto!("blondie.v1");

    impl From<from_worker::Message> for FromWorker {
        fn from(message: from_worker::Message) -> Self {
            Self { message: Some(message) }
        }
    }

    impl From<to_worker::Message> for ToWorker {
        fn from(message: to_worker::Message) -> Self {
            Self { message: Some(message) }
        }
    }
}

/// The encoded `FileDescriptorSet`, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Neither side reads a longer message.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// The most that a program may give a run for one generation. A weight takes two bytes.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// The most that a shard of training may have: the largest network with Adam's state, and the examples of a whole round.
const MAX_SHARD_BYTES: usize = 128 << 20;

/// The largest genome that a worker can be sent.
pub const MAX_GENOME_BYTES: usize = MAX_MESSAGE_BYTES - 64;

/// The most threads that one worker may have.
pub const MAX_THREADS: u32 = 1024;

/// Each side pings a quiet connection this often, and gives it up if nothing arrives for as long again.
pub const KEEPALIVE: Duration = Duration::from_secs(4);
