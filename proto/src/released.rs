//! The messages as Rust types of the first release. They speak the same protocol as [`crate::wire`], without the fields
//! that were added since.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use blondie_draughts::GameRecord;
use blondie_engine::{Genome, GenomeHash, Pairing};
use prost::Message;

use crate::envelope::envelopes;
use crate::{BatchError, ResultsError, wire};

#[allow(missing_docs, clippy::all)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/released/blondie.v1.rs"));
}

envelopes!(v1::FromWorker: v1::from_worker::Message, v1::ToWorker: v1::to_worker::Message);

fn recoded<T: Message + Default>(message: &impl Message) -> T {
    T::decode(&message.encode_to_vec()[..]).expect("both types are one message on the wire")
}

#[doc(hidden)]
impl v1::Batch {
    pub fn from_pairings(id: u64, pairings: &[Pairing], announce: bool) -> Self {
        recoded(&wire::Batch::from_pairings(id, pairings, announce))
    }

    pub fn hashes(&self) -> BTreeSet<GenomeHash> {
        recoded::<wire::Batch>(self).hashes()
    }

    pub fn to_pairings(&self, genomes: &HashMap<GenomeHash, Genome>) -> Result<Vec<Pairing>, BatchError> {
        recoded::<wire::Batch>(self).to_pairings(genomes)
    }
}

#[doc(hidden)]
impl v1::Results {
    pub fn from_records(batch: u64, records: Vec<GameRecord>, elapsed: Duration) -> Self {
        recoded(&wire::Results::from_records(batch, records, elapsed))
    }

    pub fn to_records(&self, pairings: &[Pairing]) -> Result<Vec<GameRecord>, ResultsError> {
        recoded::<wire::Results>(self).to_records(pairings)
    }
}
