//! Finds the network or the player that a name stands for, where `run:NAME` may be a run of a coordinator elsewhere.

use std::time::Duration;

use blondie_draughts::VariantName;
use blondie_engine::{Contestant, Genome, PlayerSource, PlayerSpec, WeightFile};
use blondie_matches::{Lineup, Participant};
use blondie_methods::Entrant;
use blondie_proto::wire;
use blondie_runs::weights;
use blondie_store::Location;

use crate::call::{Caller, block_on};
use crate::client::Client;
use crate::failure::Failure;

/// Where the names of runs are looked up.
pub struct Networks<'a> {
    pub location: &'a Location,
    /// A coordinator whose runs take the place of the database's, and how long it is waited for.
    pub remote: Option<(&'a mut Client, Duration)>,
    pub caller: &'a Caller,
}

impl Networks<'_> {
    /// The coordinator's network of that name with the name's options, if the name is a run's and there is a coordinator.
    fn fetch(&mut self, name: &str) -> Result<Option<(WeightFile, String)>, Failure> {
        let is_run = matches!(PlayerSpec::parse(name)?.source, PlayerSource::Run(_));
        let Some((client, patience)) = self.remote.as_mut().filter(|_| is_run) else { return Ok(None) };
        let wanted = wire::WantedNetwork { player: name.into() };
        let found = client.call((self.caller, *patience), &wanted, async |stub, request| stub.find(request).await)?;
        Ok(Some((WeightFile::from_bytes(&found.weight_file).map_err(Failure::value)?, found.options)))
    }

    pub fn genome(&mut self, name: &str, variant: VariantName) -> Result<Genome, Failure> {
        if let Some((file, _)) = self.fetch(name)? {
            return Ok(file.genome);
        }
        let found = async { Ok(weights::network(name, variant, self.location).await?) };
        Ok(block_on(self.caller.until_stopped(found))?.genome)
    }

    /// A player of this variant.
    pub fn entrant(&mut self, mut player: Participant, variant: VariantName) -> Result<Entrant, Failure> {
        if let Participant::Named(name) = &player
            && let Some(contestant) = self.remote_contestant(name, variant)?
        {
            player = Participant::Network(Entrant { label: name.as_str().into(), contestant });
        }
        let found = async { Ok(Lineup::of(&[player], Some(variant), self.location).await?) };
        Ok(block_on(self.caller.until_stopped(found))?.entrants()[0].clone())
    }

    /// The player of that name, if one of its networks is the coordinator's.
    fn remote_contestant(&mut self, name: &str, variant: VariantName) -> Result<Option<Contestant>, Failure> {
        let spec = PlayerSpec::parse(name)?;
        let contestant = if let PlayerSource::Mcts { value: Some(value), .. } = spec.source {
            let Some((evaluator, _)) = self.fetch(value)? else { return Ok(None) };
            let without_value = &spec.text[..spec.text.len() - value.len() - ",value=".len()];
            let usual = self.entrant(Participant::Named(without_value.into()), variant)?.contestant;
            let genomes = Vec::from_iter(usual.genomes().take(1).cloned().chain([evaluator.genome]));
            Contestant::with_genomes(usual.player(), &genomes)
        } else {
            let Some((file, options)) = self.fetch(name)? else { return Ok(None) };
            file.contestant().with_options(&options)
        };
        Ok(Some(contestant.and_then(Contestant::without_model).map_err(weights::wrong(spec))?))
    }
}
