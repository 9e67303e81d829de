//! One of Blondie's players as a Hub engine, on standard input and output.

use std::collections::VecDeque;
use std::io;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use blondie_draughts::{International, Position};
use blondie_engine::{Choice, Contestant, Engine, MoveValue, PlayerOption, Random, SearchSettings};
use blondie_input::text;

use super::message::{self, Message};

/// Seconds kept back from every move, for the way to the clock.
const MARGIN: f64 = 0.02;

/// A game without a count of moves to the time control is taken to have this many left.
const HORIZON: f64 = 30.0;

enum Event {
    Order(Message),
    Found,
}

/// What the `level` lines before a search have said.
#[derive(Clone, Copy, Default)]
struct Level {
    depth: Option<u32>,
    time: Option<Duration>,
    infinite: bool,
}

impl Level {
    fn take(&mut self, message: &Message) {
        let number = |key| message.get(key)?.parse::<f64>().ok().filter(|number| number.is_finite());
        let by_clock = number("time").map(|time| {
            let (increment, moves) = (number("inc").unwrap_or(0.0), number("moves").filter(|moves| *moves >= 1.0));
            (time / moves.unwrap_or(HORIZON).min(HORIZON) + 0.75 * increment).min(0.8 * (time + increment))
        });
        let seconds = number("move-time").map(|time| 0.95 * time).or(by_clock);
        self.time = seconds.map(|seconds| Duration::from_secs_f64((seconds - MARGIN).clamp(0.0, 1e6))).or(self.time);
        self.depth = number("depth").map(|depth| depth as u32).or(self.depth);
        self.infinite |= message.get("infinite").is_some();
    }
}

/// A player that takes orders on standard input, and answers on standard output.
pub struct HubServer {
    contestant: Contestant,
    /// The depth that the user has named, which no search goes past.
    cap: Option<u32>,
    engine: Engine,
    ties: Random,
    line: Vec<Position<International>>,
    level: Level,
    /// Whether a search has used the level, so that the next `level` line starts a new one.
    level_is_used: bool,
    events: (Sender<Event>, Receiver<Event>),
    /// Orders that came during a search.
    postponed: VecDeque<Message>,
}

fn line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

fn complain(problem: &str) -> io::Result<()> {
    line(format_args!("error message=\"{}\"", problem.replace(|c: char| c == '"' || c.is_control(), "'")))
}

impl HubServer {
    /// `options` are those that the user has named the player with. A depth among them is one that no search goes past.
    pub fn new(contestant: Contestant, options: &str, engine: Engine, ties: Random) -> Self {
        let names_a_depth = PlayerOption::all(options).any(|option| option.key == "depth");
        let cap = contestant.player().search().filter(|_| names_a_depth).map(|search| search.depth());
        let (level, postponed, line) = (Level::default(), VecDeque::new(), vec![Position::<International>::start()]);
        Self { contestant, cap, engine, ties, line, level, level_is_used: false, events: mpsc::channel(), postponed }
    }

    /// Serves until `quit`, or the end of the input.
    pub fn serve(mut self) -> io::Result<()> {
        let orders = self.events.0.clone();
        std::thread::spawn(move || {
            let lines = text::lines(io::stdin()).map_while(Result::ok).chain(["quit".into()]);
            lines.map(|line| Event::Order(Message::parse(&line))).try_for_each(|order| orders.send(order).map_err(drop))
        });
        while let Some(Event::Order(order)) =
            self.postponed.pop_front().map(Event::Order).or_else(|| self.events.1.recv().ok())
        {
            match &*order.command {
                "hub" => line(format_args!(
                    "id name=Blondie version={}\nparam name=variant value=normal type=enum values=\"normal\"\nwait",
                    env!("CARGO_PKG_VERSION")
                ))?,
                "set-param" if order.get("name") == Some("variant") && order.get("value") != Some("normal") => {
                    complain("the only variant is normal")?;
                }
                "init" => line("ready")?,
                "ping" => line("pong")?,
                "pos" => self.set_up(&order).or_else(|problem| complain(&problem))?,
                "level" => {
                    if std::mem::take(&mut self.level_is_used) {
                        self.level = Level::default();
                    }
                    self.level.take(&order);
                }
                "go" => self.search(&order)?,
                "quit" => break,
                // The protocol has both sides ignore what they do not know.
                _ => {}
            }
        }
        Ok(())
    }

    /// A bad position leaves none, so that no move is given for another.
    fn set_up(&mut self, order: &Message) -> Result<(), String> {
        self.line.clear();
        let mut line = vec![order.get("pos").map_or(Ok(Position::<International>::start()), message::read_position)?];
        for written in order.get("moves").unwrap_or_default().split_whitespace() {
            let position = line[line.len() - 1];
            let played = message::read_move(&position, written)
                .ok_or_else(|| format!("the move {written} is illegal in {position}"))?;
            line.push(position.after(played));
        }
        self.line = line;
        Ok(())
    }

    fn search(&mut self, order: &Message) -> io::Result<()> {
        let Self { contestant, cap, engine, ties, line: positions, level, level_is_used, events, postponed } = self;
        *level_is_used = true;
        // Given time, it goes as deep as that allows. With no limit at all it searches as it always does.
        let depth = level.depth.or((level.time.is_some() || level.infinite).then_some(u32::MAX));
        let depth = depth.map(|depth| depth.clamp(1, cap.unwrap_or(SearchSettings::MAX_DEPTH)));
        let deepened = depth.and_then(|depth| contestant.clone().with_options(&format!("depth={depth}")).ok());
        let (began, stop, found) = (Instant::now(), AtomicBool::new(false), events.0.clone());
        let mut deadline = level.time.filter(|_| order.get("ponder").is_none()).map(|time| began + time);
        let choice = std::thread::scope(|scope| {
            let thinking = scope.spawn(|| {
                let report = |choice| drop(info(choice, began));
                let choice = engine.think(deepened.as_ref().unwrap_or(contestant), positions, ties, &stop, report);
                let _ = found.send(Event::Found);
                choice
            });
            loop {
                let patience =
                    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
                match events.1.recv_timeout(patience) {
                    Ok(Event::Found) => return thinking.join().ok().flatten(),
                    Ok(Event::Order(order)) => match &*order.command {
                        "ping" => drop(line("pong")),
                        "ponder-hit" => deadline = level.time.map(|time| Instant::now() + time),
                        "stop" if postponed.is_empty() => deadline = Some(began),
                        command => {
                            // A search that ends by itself may finish before a `quit`, within reason.
                            if command == "quit" {
                                deadline = deadline.into_iter().chain([Instant::now() + Duration::from_secs(1)]).min();
                            }
                            postponed.push_back(order);
                        }
                    },
                    Err(_) => {
                        deadline = None;
                        stop.store(true, Ordering::Relaxed);
                    }
                }
            }
        });
        match choice {
            Some(choice) => line(format_args!("done move={}", message::write_move(choice.played))),
            None => complain("there is no position with a legal move").and_then(|()| line("done")),
        }
    }
}

/// Scores are in men, and a win is 100 less a hundredth for each ply.
fn info(choice: Choice, began: Instant) -> io::Result<()> {
    let Some((depth, worth)) = choice.search else { return Ok(()) };
    let score = match worth {
        MoveValue::Win(plies) => 100.0 - f64::from(plies) / 100.0,
        MoveValue::Value(value) => value.clamp(-80.0, 80.0),
        MoveValue::Loss(plies) => f64::from(plies) / 100.0 - 100.0,
    };
    let (seconds, played) = (began.elapsed().as_secs_f64(), message::write_move(choice.played));
    line(format_args!("info depth={depth} score={score:.2} time={seconds:.3} pv=\"{played}\""))
}
