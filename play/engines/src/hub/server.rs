//! One of Blondie's players as a Hub engine, on standard input and output.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use blondie_draughts::{DrawRules, Move, Position, Variant};
use blondie_engine::{Choice, Contestant, Engine, MoveValue, Player, PlayerOption, Random, ScoreScale, SearchSettings};
use blondie_input::text;

use super::level::Level;
use super::message::{self, Message};

/// A search says how far it is from this time on. Before, a line would cost more time than it is worth.
const QUIET: Duration = Duration::from_millis(20);

enum Event {
    Order(Message),
    Found,
}

/// A player that takes orders on standard input, and answers on standard output.
pub struct HubServer {
    variant: Variant,
    contestant: Contestant,
    /// The options in the player's name.
    options: String,
    /// Whether the user has named the player with a depth alone.
    is_exact: bool,
    engine: Engine,
    /// Guesses a reply where a search names none, and so leaves the player's own tables alone.
    guesser: Engine,
    ties: Random,
    /// Whether the GUI has asked for a variant that the player does not play.
    has_other_variant: bool,
    line: Vec<Position>,
    level: Level,
    events: (Sender<Event>, Receiver<Event>),
    /// Orders that came during a search.
    postponed: VecDeque<Message>,
}

fn line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

impl HubServer {
    /// `options` are those that the user has named the player with. A depth among them is one that no search goes past.
    pub fn new(variant: Variant, contestant: Contestant, options: &str, engine: Engine, ties: Random) -> Self {
        let names_a_depth = PlayerOption::all(options).any(|option| option.key == "depth");
        let is_exact = names_a_depth && contestant.player().search().is_some_and(|search| !search.is_tournament());
        Self {
            variant,
            contestant,
            options: options.into(),
            is_exact,
            guesser: Engine::new(engine.kernel()),
            engine,
            ties,
            has_other_variant: false,
            line: vec![Position::start(variant)],
            level: Level::default(),
            events: mpsc::channel(),
            postponed: VecDeque::new(),
        }
    }

    /// Serves until `quit`, or the end of the input.
    pub fn serve(mut self) -> io::Result<()> {
        let orders = self.events.0.clone();
        std::thread::spawn(move || {
            let lines = text::lines(io::stdin()).map_while(Result::ok).chain(["quit".into()]);
            lines.map(|line| Event::Order(Message::parse(&line))).try_for_each(|order| orders.send(order).map_err(drop))
        });
        let variant = self.variant;
        let only_variant = message::complaint(&format!("the only variant is {}", message::variant_name(variant)));
        let rules = DrawRules::tournament(u32::MAX);
        self.engine.new_game(rules);
        while let Some(Event::Order(order)) =
            self.postponed.pop_front().map(Event::Order).or_else(|| self.events.1.recv().ok())
        {
            match &*order.command {
                "hub" => line(message::introduction("Blondie", &[variant]))?,
                "set-param" if order.get("name") == Some("variant") => {
                    self.has_other_variant = !message::means(order.get("value").unwrap_or_default(), variant);
                    if self.has_other_variant {
                        line(&only_variant)?;
                    }
                }
                "set-param" => tracing::warn!(
                    "the parameter {:?} is ignored; options follow the player's name, as in master,threads=4",
                    order.get("name").unwrap_or_default()
                ),
                "init" => line("ready")?,
                "ping" => line("pong")?,
                "new-game" => self.engine.new_game(rules),
                // A bad position leaves none, so that no move is given for another.
                "pos" => match message::read_game(variant, &order) {
                    Ok((positions, _)) => self.line = positions,
                    Err(problem) => {
                        self.line.clear();
                        line(message::complaint(&problem))?;
                    }
                },
                "level" => self.level.take(&order).or_else(|problem| line(message::complaint(&problem)))?,
                "go" if self.has_other_variant => line(format_args!("{only_variant}\ndone"))?,
                "go" => self.search(&order)?,
                "quit" => break,
                // The protocol has both sides ignore what they do not know.
                _ => {}
            }
        }
        Ok(())
    }

    fn search(&mut self, order: &Message) -> io::Result<()> {
        let variant = self.variant;
        let Self { contestant, options, is_exact, engine, ties, line: positions, level, events, postponed, .. } = self;
        let began = Instant::now();
        let level = level.for_search();
        let is_pondering = order.get("ponder").is_some();
        let limits = if is_pondering { level.untimed() } else { level };
        let search = contestant.player().search().map(|own| limits.apply(own, options, *is_exact));
        let contestant = search.into_iter().fold(contestant.clone(), Contestant::with_search);
        let scale = engine.score_scale(&contestant, variant);
        let is_forced = positions.last().is_some_and(|position| position.legal_moves().len() == 1);
        let stop = AtomicBool::new(false);
        let found = events.0.clone();
        let mut deadline = limits.time.map(|time| began + time);
        let mut unsaid = None;
        let mut expected_line = Vec::new();
        let choice = std::thread::scope(|scope| {
            let thinking = scope.spawn(|| {
                let mut report = |choice, expected: &[Move]| {
                    unsaid = positions.last().map(|position| info(position, scale, choice, expected, began));
                    expected_line = expected.into();
                    unsaid.take_if(|_| began.elapsed() > QUIET).map(line);
                    // A forced move needs no more thought, unless it is to be analysed.
                    stop.fetch_or(is_forced && order.get("analyze").is_none(), Ordering::Relaxed);
                };
                let choice = engine.think_aloud(&contestant, positions, ties, &stop, &mut report);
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
        unsaid.map(line).transpose()?;
        let Some(Choice { played, .. }) = choice else {
            return line(format_args!("{}\ndone", message::complaint("there is no position with a legal move")));
        };
        let reply = match expected_line[..] {
            [first, reply, ..] if first == played => Some(reply),
            _ => self.guess_reply(played),
        };
        let ponder = reply.map_or(String::new(), |reply| format!(" ponder={}", message::write_move(variant, reply)));
        line(format_args!("done move={}{ponder}", message::write_move(variant, played)))
    }

    /// The opponent's likely answer to a move, if there is any, by a search that takes no time worth counting.
    fn guess_reply(&mut self, played: Move) -> Option<Move> {
        let quick = SearchSettings::new(2, true).ok()?;
        let guesser = match self.contestant.player().search() {
            Some(_) => self.contestant.clone().with_search(quick),
            None => Contestant::new(Player::Material(quick), None).ok()?,
        };
        self.guesser.choose(&guesser, &self.line.last()?.after(played), &mut Random::new(0, 0, "ties", 0))
    }
}

/// Scores are in men, and a win is 100 less a hundredth for each ply.
fn info(position: &Position, scale: ScoreScale, choice: Choice, expected: &[Move], began: Instant) -> String {
    let (depth, value) = choice.shown().unwrap_or((0, MoveValue::Value(0.0)));
    let score = match value {
        MoveValue::Win(plies) => 100.0 - f64::from(plies) / 100.0,
        MoveValue::Value(value) => scale.men(value, position).clamp(-80.0, 80.0),
        MoveValue::Loss(plies) => f64::from(plies) / 100.0 - 100.0,
    };
    let seconds = began.elapsed().as_secs_f64();
    let nodes = choice.nodes;
    let expected = message::write_line(position.variant(), expected);
    let millions = nodes as f64 / seconds / 1e6;
    format!("info depth={depth} score={score:.2} nodes={nodes} time={seconds:.3} nps={millions:.1} pv=\"{expected}\"")
}
