//! Reads the name of a player, `KIND[:ARG][,key=value]…`. Every name goes through here, whether a user has typed it, a
//! page has sent it or a run has stored it.

use std::str::FromStr;

use super::edition::Edition;
use super::error::PlayerError;
use super::player::Player;
use super::search::SearchSettings;
use super::settings::{MctsSettings, Sampling};

/// The name of a player, in its parts. Reading it opens no file and starts no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerSpec {
    /// The whole name.
    pub text: String,
    /// What plays.
    pub source: PlayerSource,
    /// The options, each after a comma.
    pub options: String,
    /// Which built-in policy `policy` or `mcts` has, as in `policy:1`. Without an edition, it is the latest.
    pub policy_edition: Option<Edition>,
}

/// What a name stands for, before its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerSource {
    /// `random`, `heuristic` or `material`.
    Fixed(Player),
    /// `network` or `scorer`, whose genome comes beside the name, in a message or a checkpoint.
    WithoutGenome(Player),
    /// `champion`.
    Champion,
    /// `master`, or `master:N` with its edition.
    Master(Option<Edition>),
    /// `policy`, or `policy:PATH`.
    Policy(Option<String>),
    /// `mcts`.
    Mcts {
        /// The path of either of its networks.
        file: Option<String>,
        /// The player whose network is its evaluator.
        value: Option<Box<PlayerSpec>>,
    },
    /// `file:PATH`.
    File(String),
    /// All that follows `run:`. Only the stored runs can tell where a run's name ends, and its generation or options begin.
    Run(String),
    /// `hub:COMMAND`.
    Hub(String),
    /// `cb:LIBRARY`.
    CheckerBoard(String),
    /// `dxp:HOST:PORT`.
    Dxp(String),
    /// Anything else.
    Unknown,
}

impl PlayerSource {
    /// The name of a built-in network that several variants have.
    pub fn built_in_network(&self) -> Option<&'static str> {
        match self {
            Self::Champion => Some("champion"),
            Self::Master(edition) => Some(edition.map_or("master", Edition::player)),
            _ => None,
        }
    }
}

/// Splits off the options at the end. A path or a run's name may have commas of its own. Only an external
/// program's options can have a path as their value.
fn split_options(argument: &str, is_external: bool) -> (&str, &str) {
    let is_option = |part: &&str| match part.to_ascii_lowercase().split_once('=') {
        None => ["captures", "greedy", "sample", "selective"].iter().any(|flag| part.trim().eq_ignore_ascii_case(flag)),
        Some((key, _)) if is_external && (key.trim() == "dir" || key.trim().starts_with("param.")) => true,
        Some((key, value)) => {
            let signs = if key.trim() == "clock" { &['+', '/'][..] } else { &['+'] };
            let is_numbers = value.split(signs).all(|number| number.trim().parse::<f64>().is_ok());
            key.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '-')
                && (!value.contains(['.', '/']) || is_numbers)
        }
    };
    let options: usize =
        argument.rsplit(',').take(argument.matches(',').count()).take_while(is_option).map(|part| part.len() + 1).sum();
    argument.split_at(argument.len() - options)
}

/// Nothing inside the quotes of a run's name is an option.
fn split_run_options(argument: &str) -> (&str, &str) {
    let quoted = argument.rfind('"').filter(|_| argument.trim_start().starts_with('"')).unwrap_or(0);
    let (_, options) = split_options(&argument[quoted..], false);
    argument.split_at(argument.len() - options.len())
}

impl PlayerSpec {
    /// Reads a name. An unknown one is no error yet, since some commands take a bare path or a run's name too.
    pub fn parse(text: &str) -> Result<Self, PlayerError> {
        let text = text.trim();
        if text.contains(char::is_control) || text.len() > 4096 {
            return Err(PlayerError::Text);
        }
        // The prefix tells a built-in player from a run of the same name, where a command takes either.
        let bare = text
            .split_once(':')
            .filter(|(prefix, bare)| prefix.eq_ignore_ascii_case("built-in") && !bare.contains(':'));
        let bare = bare.map_or(text, |(_, bare)| bare);
        let (kind, rest) = bare.split_at(bare.find([':', ',']).unwrap_or(bare.len()));
        let kind = kind.trim().to_ascii_lowercase();
        if let ("level", Some(level)) = (&*kind, rest.strip_prefix(':')) {
            let player = super::level::player(level.trim()).ok_or_else(|| PlayerError::Level(text.into()))?;
            return Ok(Self { text: text.into(), ..Self::parse(player)? });
        }
        // The value of `mcts` is a player with options of its own, so it takes all that follows.
        let (rest, value) = match rest.split_once(",value=") {
            Some((own, value)) if kind == "mcts" => (own, Some(Self::parse(value)?.into())),
            _ => (rest, None),
        };
        let is_external = matches!(&*kind, "hub" | "cb" | "dxp");
        let (argument, options) = match rest.strip_prefix(':') {
            None => ("", rest),
            Some(rest) if kind == "run" => split_run_options(rest),
            Some(rest) => split_options(rest, is_external),
        };
        let policy_edition = match (&*kind, argument.trim()) {
            ("policy" | "mcts", "1") => Some(Edition::First),
            ("policy" | "mcts", "2") => Some(Edition::OF_SECOND_POLICY),
            _ => None,
        };
        let named =
            Some(argument.trim().to_owned()).filter(|argument| !argument.is_empty() && policy_edition.is_none());
        let source = match (&*kind, named) {
            ("random", None) => PlayerSource::Fixed(Player::Random),
            ("heuristic", None) => PlayerSource::Fixed(Player::Heuristic),
            ("material", None) => PlayerSource::Fixed(Player::Material(SearchSettings::new(4, true)?)),
            ("network", None) => PlayerSource::WithoutGenome(Player::Network(SearchSettings::new(4, false)?)),
            ("scorer", None) => PlayerSource::WithoutGenome(Player::Scorer),
            ("champion", None) => PlayerSource::Champion,
            ("master", None) => PlayerSource::Master(None),
            ("master", Some(number)) => {
                let edition = number.parse().ok().and_then(Edition::numbered);
                edition.map_or(PlayerSource::Unknown, |edition| PlayerSource::Master(Some(edition)))
            }
            ("policy", file) => PlayerSource::Policy(file),
            ("mcts", file) => PlayerSource::Mcts { file, value },
            ("file", Some(path)) => PlayerSource::File(path),
            ("run", Some(_)) => PlayerSource::Run([argument, options].concat()),
            ("hub", Some(command)) => PlayerSource::Hub(command),
            ("cb", Some(library)) => PlayerSource::CheckerBoard(library),
            ("dxp", Some(address)) => PlayerSource::Dxp(address),
            _ => PlayerSource::Unknown,
        };
        Ok(Self { text: text.into(), source, options: options.into(), policy_edition })
    }

    /// Gives `master` and the built-in policy this edition, unless their names have one. Any other name stays as it is.
    #[must_use]
    pub fn with_edition(&self, edition: Edition) -> Self {
        let mut spec = self.clone();
        match &mut spec.source {
            PlayerSource::Master(open @ None) => {
                *open = Some(edition);
                spec.text = [edition.player(), &spec.options].concat();
            }
            PlayerSource::Policy(None) => _ = spec.policy_edition.get_or_insert(edition),
            PlayerSource::Mcts { value, .. } => {
                value.iter_mut().for_each(|value| **value = value.with_edition(edition));
                spec.policy_edition.get_or_insert(edition);
            }
            _ => {}
        }
        spec
    }

    /// The way of choosing moves, if the name tells it without a genome.
    pub fn player(&self) -> Result<Player, PlayerError> {
        let player = match self.source {
            PlayerSource::Fixed(player) | PlayerSource::WithoutGenome(player) => player,
            PlayerSource::Policy(None) => Player::Policy(Sampling::default()),
            PlayerSource::Mcts { file: None, value: None } => Player::Mcts(MctsSettings::default()),
            _ => {
                let kind = self.text.strip_suffix(&self.options).unwrap_or(&self.text);
                return Err(PlayerError::Kind(kind.trim().to_ascii_lowercase()));
            }
        };
        player.with_options(&self.options)
    }
}

/// Reads what [`Player`] displays as: a way of choosing moves, with no word of where its genomes are.
impl FromStr for Player {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        PlayerSpec::parse(text)?.player()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notation_round_trips_and_errors_name_the_cause() {
        let player: Player = " Material, depth = 6,".parse().unwrap();
        assert_eq!(player.to_string(), "material,depth=6,captures=true");
        assert_eq!(player.to_string().parse(), Ok(player));
        assert_eq!("materal".parse::<Player>(), Err(PlayerError::Kind("materal".into())));
        assert_eq!("random,depth=2".parse::<Player>(), Err(PlayerError::Option("depth=2".into())));
        assert_eq!("material,depth=0".parse::<Player>(), Err(PlayerError::Depth));
    }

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
            ("main,clock=0.5+0.01", "main"),
            ("main,clock=75/60", "main"),
            ("runs,seed=1/2", "runs,seed=1/2"),
            ("a,dir=b/c.safetensors", "a,dir=b/c.safetensors"),
        ] {
            assert_eq!(split_options(argument, false).0, name);
        }
        assert_eq!(split_options("./scan hub,dir=a/b,Param.book_file=./x.bin", true).0, "./scan hub");
    }
}
