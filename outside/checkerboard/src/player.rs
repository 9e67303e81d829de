//! What the library does with CheckerBoard's calls.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use blondie_draughts::{DrawRules, English, Move, Position, VariantName};
use blondie_engine::{
    Choice, Contestant, Engine, Kernel, MoveValue, PlayerOption, PlayerSource, PlayerSpec, Random, WeightFile,
};
use blondie_outside::checkerboard::{Board, Verdict, read_board, read_history, write_board};

const LOOK_EVERY: Duration = Duration::from_millis(10);
const HASH_MEGABYTES: u16 = 16;

const HELP: &str = "The variable BLONDIE_PLAYER or the command `set player NAME` chooses who plays, such as file:PATH.";

pub struct LibraryPlayer {
    name: String,
    /// Or why the name stands for none.
    contestant: Result<Contestant, String>,
    hash_megabytes: u16,
    engine: Engine,
    ties: Random,
    /// The game so far, as far as it is known.
    line: Vec<Position<English>>,
}

/// A built-in player, or one in a file.
fn find(name: &str) -> Result<Contestant, String> {
    let found = || -> Result<Contestant, Box<dyn std::error::Error>> {
        let spec = PlayerSpec::parse(name)?;
        let contestant = match spec.source {
            PlayerSource::File(path) => WeightFile::open(path.as_ref())?.contestant().with_options(spec.options)?,
            _ => Contestant::built_in(name, VariantName::English)?,
        };
        contestant.tables(VariantName::English)?;
        match contestant.variant() {
            None | Some(VariantName::English) => Ok(contestant),
            Some(other) => Err(format!("it plays {other} draughts").into()),
        }
    };
    found().map_err(|error| format!("{name}: {error}"))
}

impl LibraryPlayer {
    pub fn new() -> Self {
        let name = std::env::var("BLONDIE_PLAYER").unwrap_or_else(|_| "master".into());
        let mut engine = Engine::new(Kernel::best());
        engine.new_game(DrawRules::tournament(u32::MAX));
        let ties = Random::new(1, 0, "ties", 0);
        Self { contestant: find(&name), name, hash_megabytes: HASH_MEGABYTES, engine, ties, line: Vec::new() }
    }

    /// The reply to a command: `Ok` if it is understood.
    pub fn obey(&mut self, command: &str) -> Result<String, String> {
        let mut words = command.trim().splitn(3, ' ');
        let [verb, key, value] = [(); 3].map(|()| words.next().unwrap_or_default().trim());
        Ok(match (&*verb.to_ascii_lowercase(), &*key.to_ascii_lowercase()) {
            ("name", _) => format!("Blondie {} ({})", env!("CARGO_PKG_VERSION"), self.name),
            ("about" | "help", _) => format!("Blondie learns checkers from its own games. {HELP}"),
            ("get", "protocolversion") => "2".into(),
            ("get", "gametype") => "21".into(),
            ("get", "book") => "0".into(),
            ("get", "player") => self.name.clone(),
            ("get", "hashsize") => self.hash_megabytes.to_string(),
            ("set", "book") if value == "0" => "there is no book".into(),
            ("set", "hashsize") => {
                let megabytes = value.parse().ok().filter(|megabytes| (1..=16_384).contains(megabytes));
                self.hash_megabytes = megabytes.ok_or("the size is from 1 to 16384 MB")?;
                format!("the hash table has {value} MB")
            }
            ("set", "player") => {
                self.contestant = Ok(find(value)?);
                self.name = value.into();
                format!("{value} plays")
            }
            ("set", "gamehist") => {
                self.line = read_history(value).ok_or("that is no game")?;
                String::new()
            }
            _ => return Err("?".into()),
        })
    }

    /// The player, with this time for a move. One that was named with a depth alone keeps the exact search.
    fn contestant_within(&self, time: Duration) -> Result<Contestant, String> {
        let contestant = self.contestant.clone()?;
        let options = PlayerSpec::parse(&self.name).map_or("", |spec| spec.options);
        let names_a_depth = PlayerOption::all(options).any(|option| option.key == "depth");
        Ok(match contestant.player().search() {
            Some(search) if search.is_tournament() || !names_a_depth => {
                contestant.with_search(search.open_ended(options).within_time(time).or_hash(self.hash_megabytes))
            }
            _ => contestant,
        })
    }

    /// Plays a move on the board. `show` gets what there is to say, and the board stays as it is if there is no move.
    pub fn play(
        &mut self,
        board: &mut Board,
        colour: c_int,
        seconds: f64,
        is_new_game: bool,
        is_hurried: impl Fn() -> bool + Sync,
        show: impl Fn(&str),
    ) -> Verdict {
        let time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        let position = read_board(board, colour).ok_or_else(|| "the board is no position".to_owned());
        let (position, contestant) = match position.and_then(|position| Ok((position, self.contestant_within(time)?))) {
            Ok(both) => both,
            Err(problem) => {
                show(&problem);
                return Verdict::Unknown;
            }
        };
        if is_new_game {
            self.engine.new_game(DrawRules::tournament(u32::MAX));
        }
        self.arrive_at(position);
        let is_forced = position.legal_moves().len() == 1;
        let (stop, (thinking, finished)) = (&AtomicBool::new(false), mpsc::channel::<()>());
        let choice = std::thread::scope(|scope| {
            let is_hurried = &is_hurried;
            scope.spawn(move || {
                while finished.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    stop.fetch_or(is_hurried(), Ordering::Relaxed);
                }
            });
            let _thinking = thinking;
            self.engine.think_aloud(&contestant, &self.line, &mut self.ties, stop, &mut |choice, expected| {
                show(&status(position, choice, expected));
                stop.fetch_or(is_forced, Ordering::Relaxed);
            })
        });
        let Some(choice) = choice else { return Verdict::Loss };
        self.line.push(position.after(choice.played));
        *board = write_board(&position.after(choice.played)).0;
        match choice.search {
            Some((_, MoveValue::Win(_))) => Verdict::Win,
            Some((_, MoveValue::Loss(_))) => Verdict::Loss,
            _ => Verdict::Unknown,
        }
    }

    /// Keeps the game so far if the position is its last, or one move on.
    fn arrive_at(&mut self, position: Position<English>) {
        match self.line.last() {
            Some(&last) if last == position => {}
            Some(last) if last.legal_moves().into_iter().any(|played| last.after(played) == position) => {
                self.line.push(position)
            }
            _ => self.line = vec![position],
        }
    }
}

fn status(position: Position<English>, choice: Choice, expected: &[Move]) -> String {
    let (depth, value) = choice.search.unwrap_or((0, MoveValue::Value(0.0)));
    let value = match value {
        MoveValue::Win(plies) => format!("wins in {plies}"),
        MoveValue::Value(value) => format!("value {value:+.2}"),
        MoveValue::Loss(plies) => format!("loses in {plies}"),
    };
    format!("depth {depth}, {value}, {} nodes, pv {}", choice.nodes, position.written_line(expected).join(" "))
}
