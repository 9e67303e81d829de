//! What CheckerBoard's commands ask and set. A change holds from the next move on.

use std::time::Duration;

use blondie_draughts::Variant;
use blondie_engine::{Contestant, PlayerOption, PlayerSource, PlayerSpec, WeightFile, check_hash_memory};
use blondie_engines::checkerboard::{read_history, variant_of, write_move_list};

const HASH_MEGABYTES: u16 = 16;

const HELP: &str = "The variable BLONDIE_PLAYER or the command `set player NAME` chooses who plays, such as file:PATH. \
    BLONDIE_VARIANT or `set variant NAME` chooses the game: english, italian, russian or brazilian.";

pub struct Settings {
    name: String,
    variant: Variant,
    /// The player and its name's options, or why the name stands for no player.
    contestant: Result<(Contestant, String), String>,
    hash_megabytes: u16,
    history: Option<String>,
}

/// What one search goes by.
pub struct Terms {
    /// The player with its time, or why there is no player.
    pub contestant: Result<Contestant, String>,
    /// The game so far, if CheckerBoard has told it since the last move.
    pub history: Option<String>,
    pub variant: Variant,
    pub is_new_game: bool,
}

/// A built-in player or one in a file, and the options in its name.
fn find(name: &str, variant: Variant) -> Result<(Contestant, String), String> {
    let found = || -> Result<_, Box<dyn std::error::Error>> {
        let spec = PlayerSpec::parse(name)?;
        let contestant = match &spec.source {
            PlayerSource::File(path) => WeightFile::open(path.as_ref())?.contestant().with_options(&spec.options)?,
            _ => Contestant::built_in_as(&spec, variant)?,
        };
        contestant.tables(variant)?;
        check_hash_memory(contestant.hash_megabytes())?;
        match contestant.variant() {
            Some(other) if other != variant => Err(format!("it plays {other} draughts").into()),
            _ => Ok((contestant.without_model()?, spec.options)),
        }
    };
    found().map_err(|error| format!("{name}: {error}"))
}

fn variant_named(name: &str) -> Result<Variant, String> {
    let variant = name.parse::<Variant>().map_err(|error| error.to_string())?;
    variant
        .conventions()
        .game_type
        .and_then(variant_of)
        .ok_or_else(|| format!("CheckerBoard has no {variant} draughts"))
}

impl Settings {
    pub fn new() -> Self {
        let name = std::env::var("BLONDIE_PLAYER").unwrap_or_else(|_| "master".into());
        let named = std::env::var("BLONDIE_VARIANT").map_or(Ok(Variant::english()), |name| variant_named(&name));
        let contestant = named.clone().and_then(|variant| find(&name, variant));
        let variant = named.unwrap_or(Variant::english());
        Self { contestant, name, variant, hash_megabytes: HASH_MEGABYTES, history: None }
    }

    /// The terms of the next move.
    pub fn terms(&mut self, seconds: f64, is_new_game: bool) -> Terms {
        let contestant = self.contestant_within(Duration::try_from_secs_f64(seconds).unwrap_or_default());
        Terms { contestant, history: self.history.take(), variant: self.variant, is_new_game }
    }

    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The reply to a command: `Ok` if it is understood.
    pub fn obey(&mut self, command: &str) -> Result<String, String> {
        let mut words = command.trim().splitn(3, ' ');
        let [verb, key, value] = [(); 3].map(|()| words.next().unwrap_or_default().trim());
        Ok(match (&*verb.to_ascii_lowercase(), &*key.to_ascii_lowercase()) {
            ("name", _) => format!("Blondie {} ({})", env!("CARGO_PKG_VERSION"), self.name),
            ("about" | "help", _) => format!("Blondie learns checkers from its own games. {HELP}"),
            ("get", "protocolversion") => "2".into(),
            ("get", "gametype") => self.variant.conventions().game_type.unwrap_or_default().to_string(),
            ("get", "movelist") => write_move_list(self.variant, value).ok_or("that is no position")?,
            ("get", "book") => "0".into(),
            ("get", "player") => self.name.clone(),
            ("get", "hashsize") => self.hash_megabytes.to_string(),
            ("set", "book") if value == "0" => "there is no book".into(),
            ("set", "hashsize") => {
                let megabytes = value.parse().ok().filter(|megabytes| (1..=16_384).contains(megabytes));
                let megabytes: u16 = megabytes.ok_or("the size is from 1 to 16384 MB")?;
                // The present table is given back before the next is made.
                if megabytes > self.hash_megabytes {
                    check_hash_memory(megabytes.into()).map_err(|error| error.to_string())?;
                }
                self.hash_megabytes = megabytes;
                format!("the hash table has {value} MB")
            }
            ("set", "player") => {
                self.contestant = Ok(find(value, self.variant)?);
                self.name = value.into();
                format!("{value} plays")
            }
            ("set", "variant") => {
                self.variant = variant_named(value)?;
                self.contestant = find(&self.name, self.variant);
                format!("the game is {}", self.variant)
            }
            ("set", "gamehist") => {
                read_history(self.variant, value).map(drop).ok_or("that is no game")?;
                self.history = Some(value.into());
                String::new()
            }
            _ => return Err("?".into()),
        })
    }

    /// The player, with this time for a move. One that was named with a depth alone keeps the exact search.
    fn contestant_within(&self, time: Duration) -> Result<Contestant, String> {
        let (contestant, options) = self.contestant.clone()?;
        let names_a_depth = PlayerOption::all(&options).any(|option| option.key == "depth");
        Ok(match contestant.player().search() {
            Some(search) if search.is_tournament() || !names_a_depth => {
                contestant.with_search(search.open_ended(&options).within_time(time).or_hash(self.hash_megabytes))
            }
            _ => contestant,
        })
    }
}
