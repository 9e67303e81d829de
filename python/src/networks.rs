//! Finds the network or the player that a name stands for, where `run:NAME` may be a run of a coordinator elsewhere.

use std::time::Duration;

use blondie_draughts::Variant;
use blondie_engine::{Contestant, Genome, PlayerSource, PlayerSpec, WeightFile};
use blondie_methods::Entrant;
use blondie_players::{Lineup, Participant, PlayerName};
use blondie_proto::wire;
use blondie_runs::{origin_of, outside, weights};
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
    fn fetch(&mut self, spec: &PlayerSpec) -> Result<Option<(WeightFile, String)>, Failure> {
        let is_run = matches!(spec.source, PlayerSource::Run(_));
        let Some((client, patience)) = self.remote.as_mut().filter(|_| is_run) else { return Ok(None) };
        let wanted = wire::WantedNetwork { player: spec.text.clone() };
        let found = client.call((self.caller, *patience), &wanted, async |stub, request| stub.find(request).await)?;
        Ok(Some((WeightFile::from_bytes(&found.weight_file).map_err(Failure::value)?, found.options)))
    }

    pub fn genome(&mut self, name: &str, variant: Variant) -> Result<Genome, Failure> {
        let spec = PlayerSpec::parse(name)?;
        if let Some((file, _)) = self.fetch(&spec)? {
            return Ok(file.genome);
        }
        let found = async { Ok(weights::network(&spec, variant, self.location).await?) };
        Ok(block_on(self.caller.until_stopped(found))?.genome)
    }

    /// The player that a name stands for, if that is a network of this `run`, whose model is at hand.
    pub fn of_own_model(&mut self, name: &PlayerName, run: &str) -> Result<Option<Contestant>, Failure> {
        let spec = &name.spec;
        if !matches!(spec.source, PlayerSource::Run(_)) {
            return Ok(None);
        }
        let (network, options) = match self.fetch(spec)? {
            Some(fetched) => fetched,
            None => {
                block_on(self.caller.until_stopped(async { Ok(outside::network(&spec.text, self.location).await?) }))?
            }
        };
        if network.genome.architecture().model().is_none() {
            return Ok(None);
        } else if origin_of(&network).is_none_or(|origin| origin.run.as_str() != run) {
            let text = &spec.text;
            let problem =
                format!("{text} has the model of another run; to judge it by this run's, give blondie.load({text:?})");
            return Err(Failure::Value(problem));
        }
        Ok(Some(name.judged_by_model(&network, &options)?))
    }

    /// A player of this variant.
    pub fn entrant(&mut self, mut player: Participant, variant: Variant) -> Result<Entrant, Failure> {
        if let Participant::Named(name) = &player
            && let Some((network, options)) = self.fetch(name.network())?
        {
            let contestant = name.with_network(network, &options)?;
            player = Participant::Network(Entrant { label: name.spec.text.as_str().into(), contestant });
        }
        let found = async { Ok(Lineup::of(vec![player], Some(variant), self.location).await?) };
        Ok(block_on(self.caller.until_stopped(found))?.entrants()[0].clone())
    }
}
