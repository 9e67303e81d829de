//! The numbers by which the scheduler knows its streams, queues, rounds and leases.

macro_rules! identifiers {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u64);
    )*};
}

identifiers! {
    /// One stream from a worker.
    StreamId,
    /// One driver's place in the scheduler.
    QueueId,
    RoundId,
    LeaseId
}
