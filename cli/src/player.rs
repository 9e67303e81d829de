//! From the name of a player, `KIND[:ARG][,key=value]…`, to a contestant.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use blondie_coordinator::{Database, Location, StoreError, Which, stored_network};
use blondie_draughts::VariantName;
use blondie_engine::{Contestant, Kind, Player, PlayerError, WeightFile};
use blondie_evolution::Entrant;

use crate::exit::Usage;
use crate::hub::client::Program;

/// What the help says of players.
pub const HELP: &str = "Players:
  random, heuristic, material   The fixed opponents
  champion                      The built-in network
  run:NAME, run:NAME@120        A run's latest champion, or that of a generation
  file:PATH                     A network that `blondie export` wrote
  policy, policy:PATH           Predicts masters' moves; takes epsilon=P and temperature=T
  mcts, mcts:PATH               Tree search on a policy; takes simulations=N, value=PLAYER
  hub:COMMAND                   In a match, a 10x10 Hub engine; takes move-time=SECONDS
One that searches takes options, as in material,depth=6 or run:NAME,depth=8,captures=true.";

/// A player's name in its parts.
pub struct Name<'a> {
    text: &'a str,
    /// In lower case.
    pub kind: String,
    pub argument: &'a str,
    /// Each after a comma.
    pub options: &'a str,
}

/// Splits off the options at the end. A path or a run's name may have commas of its own.
fn split_options(argument: &str) -> (&str, &str) {
    let is_option = |part: &&str| match part.split_once('=') {
        None => ["captures", "greedy", "sample"].iter().any(|flag| part.trim().eq_ignore_ascii_case(flag)),
        Some((key, value)) => {
            key.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '-')
                && (!value.contains(['.', '/']) || value.trim().parse::<f64>().is_ok())
        }
    };
    let options: usize =
        argument.rsplit(',').take(argument.matches(',').count()).take_while(is_option).map(|part| part.len() + 1).sum();
    argument.split_at(argument.len() - options)
}

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let text = text.trim();
        ensure!(
            !text.contains(char::is_control) && text.len() <= 4096,
            Usage("a player's name is one line of at most 4096 bytes".into())
        );
        let (kind, rest) = text.split_at(text.find([':', ',']).unwrap_or(text.len()));
        let (argument, options) = rest.strip_prefix(':').map_or(("", rest), split_options);
        Ok(Self { text, kind: kind.trim().to_ascii_lowercase(), argument: argument.trim(), options })
    }

    pub fn is_known(&self) -> bool {
        match &*self.kind {
            "random" | "heuristic" | "material" | "champion" => self.argument.is_empty(),
            "file" | "run" | "hub" => !self.argument.is_empty(),
            kind => matches!(kind, "policy" | "mcts"),
        }
    }

    fn wrong(&self, error: PlayerError) -> Usage {
        Usage(format!("{}: {error}", self.text))
    }

    fn unknown(&self) -> Usage {
        Usage(match self.text {
            path if Path::new(path).is_file() => format!("unknown player {path:?}; for a file, write file:{path}"),
            name => format!(
                "unknown player {name:?}; the players are random, heuristic, material, champion, run:NAME[@GENERATION], file:PATH, policy[:PATH], mcts[:PATH] and hub:COMMAND"
            ),
        })
    }

    /// The one network that it stands for, before its options. `variant` is the board of `champion`.
    async fn file(&self, variant: VariantName, location: &Location) -> Result<WeightFile> {
        let file = match (&*self.kind, self.argument) {
            _ if !self.is_known() => bail!(self.unknown()),
            ("champion", _) => WeightFile::champion_of(variant),
            ("policy", "") => WeightFile::policy(),
            ("file" | "policy", path) => read(path)?,
            ("run", run) => stored(run, Which::Latest, location).await?,
            (kind @ ("mcts" | "hub"), _) => bail!(Usage(format!("{kind} is not one network"))),
            (kind, _) => bail!(Usage(format!("{kind} is a fixed opponent, and has no weights"))),
        };
        let is_policy = matches!(file.genome.architecture().kind(), Kind::Policy(_));
        ensure!(
            is_policy || self.kind != "policy",
            Usage(format!("{} is not a policy network; write file:{0}", self.argument))
        );
        Ok(file)
    }

    /// `mcts:PATH` takes either of its networks from the file, and `value=PLAYER` names the evaluator.
    async fn tree_search(&self, location: &Location) -> Result<Contestant> {
        let (own, value) = self.text.split_once(",value=").map_or((self.text, None), |(own, value)| (own, Some(value)));
        let (own, mut genomes) = (Name::parse(own)?, [WeightFile::policy().genome, WeightFile::champion().genome]);
        if !own.argument.is_empty() {
            let genome = read(own.argument)?.genome;
            let place = usize::from(genome.architecture().kind().searches());
            genomes[place] = genome;
        }
        if let Some(value) = value {
            genomes[1] = network(value, VariantName::English, location).await?.genome;
        }
        let player = Player::Mcts(Default::default()).with_options(own.options).map_err(|error| self.wrong(error))?;
        let needs =
            |_| Usage(format!("{}: mcts needs a policy, and a network that evaluates English checkers", self.text));
        Ok(Contestant::with_genomes(player, &genomes).map_err(needs)?)
    }

    async fn contestant(&self, variant: VariantName, location: &Location) -> Result<Contestant> {
        let contestant = match &*self.kind {
            _ if !self.is_known() => bail!(self.unknown()),
            "random" | "heuristic" | "material" => Contestant::built_in(self.text, variant),
            "mcts" => Ok(self.tree_search(location).await?),
            "hub" => Contestant::new(Player::Outside(Program::named(self)?.id()), None),
            _ => self.file(variant, location).await?.contestant().with_options(self.options),
        };
        Ok(contestant.map_err(|error| self.wrong(error))?)
    }
}

/// The network that a name stands for. `variant` is the board of `champion`.
pub async fn network(name: &str, variant: VariantName, location: &Location) -> Result<WeightFile> {
    let name = Name::parse(name)?;
    let mut file = name.file(variant, location).await?;
    let player = file.contestant().player().with_options(name.options).map_err(|error| name.wrong(error))?;
    file.search = player.search().unwrap_or(file.search);
    Ok(file)
}

/// Players, labelled as the user named them, and their board: the one `given`, or else that of the first who has only
/// one, or else the English one.
pub async fn entrants(
    names: &[&str],
    given: Option<VariantName>,
    location: &Location,
) -> Result<(VariantName, Vec<Entrant>)> {
    let names: Vec<Name<'_>> = names.iter().map(|name| Name::parse(name)).collect::<Result<_>>()?;
    let (mut board, mut entrants) = (given.map(|variant| (variant, format!("the board is {variant}"))), Vec::new());
    // The built-in champion plays on the others' board, so it comes last.
    let mut order: Vec<_> = names.iter().enumerate().collect();
    order.sort_by_key(|(_, name)| name.kind == "champion");
    for (place, name) in order {
        let contestant =
            name.contestant(board.as_ref().map_or(VariantName::English, |board| board.0), location).await?;
        if let Some(own) = contestant.variant().or((name.kind == "hub").then_some(VariantName::International)) {
            let (variant, reason) = board.get_or_insert_with(|| (own, format!("{} plays {own}", name.text)));
            ensure!(
                *variant == own,
                Usage(format!("{} plays on another board: {own} draughts, and {reason}", name.text))
            );
        }
        entrants.push((place, Entrant { label: name.text.into(), contestant }));
    }
    entrants.sort_by_key(|(place, _)| *place);
    Ok((
        board.map_or(VariantName::English, |board| board.0),
        entrants.into_iter().map(|(_, entrant)| entrant).collect(),
    ))
}

/// One of Blondie's own players, and its board.
pub async fn own(name: &str, given: Option<VariantName>, location: &Location) -> Result<(VariantName, Entrant)> {
    ensure!(Name::parse(name)?.kind != "hub", Usage("an outside engine plays only in a match or a tournament".into()));
    let (variant, mut entrants) = entrants(&[name], given, location).await?;
    Ok((variant, entrants.remove(0)))
}

/// A shell leaves the `~` of `file:~/…` alone.
fn at_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

pub fn read(path: &str) -> Result<WeightFile> {
    let (path, mut bytes) = (at_home(path), Vec::new());
    let unusable = |cause: &dyn std::fmt::Display| Usage(format!("cannot read {}: {cause}", path.display()));
    let mut file = File::open(&path).map_err(|error| unusable(&error))?;
    file.by_ref().take(1 << 16).read_to_end(&mut bytes).map_err(|error| unusable(&error))?;
    let limit = WeightFile::limit(&bytes);
    file.take(limit as u64).read_to_end(&mut bytes).map_err(|error| unusable(&error))?;
    ensure!(bytes.len() <= limit, unusable(&format!("it is over the limit of {limit} bytes")));
    Ok(WeightFile::from_bytes(&bytes).map_err(|error| unusable(&error))?)
}

/// A network of the run `NAME`. With `NAME@GENERATION`, its latest is that generation's champion.
pub async fn stored(name: &str, which: Which, location: &Location) -> Result<WeightFile> {
    let mut database = Database::open(location).await?;
    let found = async {
        let (run, which) = match (database.run(&name.parse()?).await, name.rsplit_once('@')) {
            (Err(StoreError::NoSuchRun(_)), Some((name, generation))) => {
                let senseless = |_| Usage(format!("{generation:?} is not a generation; write run:NAME@120"));
                let (run, generation) =
                    (database.run(&name.parse()?).await?, generation.trim().parse().map_err(senseless)?);
                (run, if which == Which::Latest { Which::Champion(generation) } else { which })
            }
            (run, _) => (run?, which),
        };
        Ok(stored_network(&mut database, &run, which).await?)
    }
    .await;
    database.close().await;
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn options_come_off_the_end_and_names_keep_their_commas() {
        for (argument, name) in [
            ("a.safetensors,depth=6, Captures = true", "a.safetensors"),
            ("one, two@5,captures", "one, two@5"),
            ("runs/seed=1,depth=4/a.safetensors", "runs/seed=1,depth=4/a.safetensors"),
            ("seed=1", "seed=1"),
            ("mine.safetensors,epsilon=0.1,sample", "mine.safetensors"),
            ("./scan hub,move-time=0.5", "./scan hub"),
            ("main,dept=6", "main"),
        ] {
            assert_eq!(super::split_options(argument).0, name);
        }
    }
}
