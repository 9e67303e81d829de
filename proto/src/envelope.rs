//! Each direction has one envelope for all its messages.

use crate::wire;

/// Lets a message be put in its envelope with `into`.
macro_rules! envelopes {
    ($($envelope:ty: $message:ty),*) => {$(
        impl From<$message> for $envelope {
            fn from(message: $message) -> Self {
                Self { message: Some(message) }
            }
        }
    )*};
}

pub(crate) use envelopes;

envelopes!(wire::FromWorker: wire::from_worker::Message, wire::ToWorker: wire::to_worker::Message);
