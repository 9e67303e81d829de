//! The parameters with which a GUI or a bot sets a search's threads, hash table and endgame tables. Their names are Scan's.

use std::ops::RangeInclusive;

use blondie_draughts::Variant;
use blondie_endgame::Library;
use blondie_engine::{Contestant, SearchSettings, check_hash_memory};

use crate::level::HASH_MEGABYTES;

/// `tt-size` is the logarithm of a table's entries, and so many fill a megabyte.
const MEGABYTE: u32 = 16;

/// Each parameter's name and values. Scan's largest bitbases have seven pieces.
const PARAMETERS: [(&str, RangeInclusive<u32>); 3] =
    [("threads", 1..=128), ("tt-size", MEGABYTE..=30), ("bb-size", 0..=7)];

/// The value that each of the [`PARAMETERS`] has been given.
#[derive(Default)]
pub(super) struct Resources([Option<u32>; 3]);

impl Resources {
    /// The lines that announce the parameters, with the values of a player's `own` search.
    pub fn announcement(own: SearchSettings) -> Vec<String> {
        let megabytes = own.hash_megabytes().unwrap_or(HASH_MEGABYTES.into());
        let values = [own.threads(), MEGABYTE + megabytes.ilog2(), own.tables().unwrap_or(0)];
        let line = |((name, range), value): (&(&str, RangeInclusive<u32>), u32)| {
            format!("param name={name} value={value} type=int min={} max={}", range.start(), range.end())
        };
        PARAMETERS.iter().zip(values).map(line).collect()
    }

    /// Takes a `set-param`. A bot sends the parameters of other engines too, so an unknown one is no error.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(place) = PARAMETERS.iter().position(|(own, _)| own.eq_ignore_ascii_case(name)) else {
            tracing::info!("the parameter {name:?} is ignored");
            return Ok(());
        };
        let (name, range) = &PARAMETERS[place];
        let value = value.parse().ok().filter(|value| range.contains(value));
        let value = value.ok_or_else(|| format!("{name} is a number from {} to {}", range.start(), range.end()))?;
        if *name == "tt-size" {
            check_hash_memory(1 << (value - MEGABYTE)).map_err(|error| format!("tt-size is too large: {error}"))?;
        }
        self.0[place] = Some(value);
        Ok(())
    }

    /// A contestant with these resources, if it has the tournament search. `bb-size` gives it the largest tables up to that size
    /// that this machine has or can solve at once.
    pub fn give_to(&self, contestant: Contestant, variant: Variant) -> Contestant {
        let [threads, tt_size, bb_size] = self.0;
        let at_hand = |most: u32| {
            let library = Library::standard();
            let mut sizes = (2..=most.min(library.stored(variant).max(variant.quick_table_pieces()))).rev();
            sizes.find(|&pieces| library.solve(variant, pieces).is_ok()).unwrap_or(0)
        };
        let options = [
            ("threads", threads),
            ("hash", tt_size.map(|size| 1 << (size - MEGABYTE))),
            ("tables", bb_size.map(at_hand)),
        ];
        let options = Vec::from_iter(options.iter().filter_map(|&(key, value)| Some(format!("{key}={}", value?))));
        contestant.clone().with_options(&options.join(",")).unwrap_or(contestant)
    }
}
