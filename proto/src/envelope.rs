//! Each direction has one envelope for all its messages.

use crate::wire::{FromWorker, ToWorker, from_worker, to_worker};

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
