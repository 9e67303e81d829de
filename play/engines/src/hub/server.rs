//! One of Blondie's players as a Hub engine, on standard input and output.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use blondie_draughts::{DrawRules, Move, Position, Variant};
use blondie_engine::{Choice, Contestant, Engine, MoveValue, Player, Random, ScoreScale, SearchSettings};
use blondie_input::text;

use super::message::{self, Message};
use super::resources::Resources;
use crate::level::Level;
use crate::own_player::OwnPlayer;

/// A search says how far it is from this time on. Before, a line would cost more time than it is worth.
const QUIET: Duration = Duration::from_millis(20);

enum Event {
    Order(Message),
    Found,
}

/// A player that takes orders on standard input, and answers on standard output.
pub struct HubServer {
    /// The player as the user has named it.
    named: OwnPlayer,
    /// The player in the variant that the GUI has asked for, or why there is none.
    player: Result<OwnPlayer, String>,
    resources: Resources,
    engine: Engine,
    /// Guesses a reply where a search names none, and so leaves the player's own tables alone.
    guesser: Engine,
    ties: Random,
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
    /// A server that begins in the player's own variant.
    pub fn new(player: OwnPlayer, engine: Engine, ties: Random) -> Self {
        Self {
            line: vec![Position::start(player.variant)],
            named: player.clone(),
            player: Ok(player),
            resources: Resources::default(),
            guesser: Engine::new(engine.kernel()),
            engine,
            ties,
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
        let rules = DrawRules::tournament(u32::MAX);
        self.engine.new_game(rules);
        while let Some(Event::Order(order)) =
            self.postponed.pop_front().map(Event::Order).or_else(|| self.events.1.recv().ok())
        {
            let mut outcome = Ok(());
            match &*order.command {
                "hub" => line(self.introduction())?,
                "set-param" => outcome = self.set_parameter(&order),
                "init" => {
                    self.prepare();
                    line("ready")?;
                }
                "ping" => line("pong")?,
                "new-game" => self.engine.new_game(rules),
                "pos" => outcome = self.set_position(&order),
                "level" => outcome = self.level.take(|key| order.get(key)),
                "go" => match self.player.clone() {
                    Ok(player) => self.search(&player, &order)?,
                    Err(problem) => line(format_args!("{}\ndone", message::complaint(&problem)))?,
                },
                "quit" => break,
                // The protocol has both sides ignore what they do not know.
                _ => {}
            }
            outcome.or_else(|problem| line(message::complaint(&problem)))?;
        }
        Ok(())
    }

    fn introduction(&self) -> String {
        let search = self.named.contestant.player().search().filter(|_| !self.named.is_exact());
        message::introduction(
            "Blondie",
            &self.named.variants(),
            &search.map(Resources::announcement).unwrap_or_default(),
        )
    }

    fn set_parameter(&mut self, order: &Message) -> Result<(), String> {
        let [name, value] = ["name", "value"].map(|key| order.get(key).unwrap_or_default());
        if !name.eq_ignore_ascii_case("variant") {
            return self.resources.set(name, value);
        }
        let variants = self.named.variants();
        self.player = match variants.iter().find(|&&variant| message::means(value, variant)) {
            Some(&variant) => self.named.in_variant(variant),
            None => {
                let names = Vec::from_iter(variants.into_iter().map(message::variant_name));
                Err(format!("the player does not play {value}; it plays {}", names.join(", ")))
            }
        };
        self.line = vec![Position::start(self.player.as_ref()?.variant)];
        Ok(())
    }

    /// Gets the hash table and the endgame tables now, while no clock runs.
    fn prepare(&mut self) {
        if let Ok(player) = &self.player {
            let (contestant, _) = player.within(Level::on_clock("60".parse().ok()));
            self.engine.prepare(&self.resources.give_to(contestant, player.variant), player.variant);
        }
    }

    /// A bad position leaves none, so that no move is given for another.
    fn set_position(&mut self, order: &Message) -> Result<(), String> {
        self.line.clear();
        let Ok(player) = &mut self.player else { return Ok(()) };
        let (positions, _) = message::read_game(player.variant, order)?;
        // Bots call Frysk! `frisian`, since only its start differs.
        let has_this_start = |&other: &Variant| {
            other.movement == player.variant.movement && Position::start(other).to_string() == positions[0].to_string()
        };
        self.line = match self.named.variants().into_iter().find(has_this_start).filter(|_| !positions[0].is_start()) {
            Some(other) => {
                *player = self.named.in_variant(other)?;
                message::read_game(other, order)?.0
            }
            None => positions,
        };
        Ok(())
    }

    fn search(&mut self, player: &OwnPlayer, order: &Message) -> io::Result<()> {
        let variant = player.variant;
        let Self { resources, engine, ties, line: positions, level, events, postponed, .. } = self;
        let began = Instant::now();
        let level = level.for_search();
        let is_pondering = order.get("ponder").is_some();
        let limits = if is_pondering { level.untimed() } else { level };
        let (contestant, clock) = player.within(limits);
        let contestant = resources.give_to(contestant, variant);
        if clock.is_some() {
            engine.set_clock(clock);
        }
        let scale = engine.score_scale(&contestant, variant);
        let is_forced = positions.last().is_some_and(|position| position.legal_moves().len() == 1);
        let stop = AtomicBool::new(false);
        let found = events.0.clone();
        let mut deadline = limits.most_time(&contestant).map(|time| began + time);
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
                        "ponder-hit" => deadline = level.usual_time().map(|time| Instant::now() + time),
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
            _ => self.guess_reply(&player.contestant, played),
        };
        let ponder = reply.map_or(String::new(), |reply| format!(" ponder={}", message::write_move(variant, reply)));
        line(format_args!("done move={}{ponder}", message::write_move(variant, played)))
    }

    /// The opponent's likely answer to a move, if there is any, by a search that takes no time worth counting.
    fn guess_reply(&mut self, contestant: &Contestant, played: Move) -> Option<Move> {
        let quick = SearchSettings::new(2, true).ok()?;
        let guesser = match contestant.player().search() {
            Some(_) => contestant.clone().with_search(quick),
            None => Contestant::new(Player::Material(quick), None).ok()?,
        };
        self.guesser.choose(&guesser, &self.line.last()?.after(played), &mut Random::new(0, 0, "ties", 0))
    }
}

fn info(position: &Position, scale: ScoreScale, choice: Choice, expected: &[Move], began: Instant) -> String {
    let (depth, value) = choice.shown().unwrap_or((0, MoveValue::Value(0.0)));
    let score = scale.engine_score(value, position);
    let seconds = began.elapsed().as_secs_f64();
    let nodes = choice.nodes;
    let expected = message::write_line(position.variant(), expected);
    let millions = nodes as f64 / seconds / 1e6;
    format!("info depth={depth} score={score:.2} nodes={nodes} time={seconds:.3} nps={millions:.1} pv=\"{expected}\"")
}
