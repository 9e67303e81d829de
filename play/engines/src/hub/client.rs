//! An external engine as a process that is asked for moves.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use blondie_draughts::{Color, Game, Move, Variant};
use blondie_engine::Clock;

use super::message::{self, Message};
use crate::external::{Answer, CLOCK_MARGIN, ExternalEngine, GRACE};
use crate::process::{Process, Silence};
use crate::program::{Program, ProgramError};

/// A program's process, which is started again after it has forfeited.
pub struct HubEngine<'a> {
    program: &'a Program,
    variant: Variant,
    /// Once this is set, nothing is waited for.
    stop: &'a AtomicBool,
    process: Option<Process>,
    has_played: bool,
    /// Whether the engine should still search once before its first game.
    warms_up: bool,
}

impl<'a> HubEngine<'a> {
    /// Starts the program, and waits until it is ready to play on a board.
    pub fn start(program: &'a Program, variant: Variant, stop: &'a AtomicBool) -> Result<Self, ProgramError> {
        let mut engine =
            Self { program, variant, stop, process: None, has_played: false, warms_up: program.is_library() };
        engine.restart()?;
        Ok(engine)
    }

    fn restart(&mut self) -> Result<(), ProgramError> {
        let name = || self.program.name().to_owned();
        let mut process =
            Process::start(self.program.command()?).map_err(|error| ProgramError::Start(name(), error))?;
        self.greet(&mut process).map_err(|reason| ProgramError::Unready(name(), process.with_last_words(reason)))?;
        // What goes wrong here will go wrong in a game too, and is counted there.
        if self.warms_up && self.warm_up(&mut process).is_err() {
            self.warms_up = false;
            return self.restart();
        }
        self.process = Some(process);
        self.has_played = false;
        Ok(())
    }

    /// CheckerBoard's engines load their books and tables in their first search, which is no part of a game's time.
    fn warm_up(&self, process: &mut Process) -> Result<(), String> {
        let order = "pos\nlevel move-time=0.001\ngo think".into();
        self.ask(process, order, "done", Some(4 * self.program.timeout.unwrap_or(GRACE).max(GRACE)), drop)?;
        process.say("new-game".into());
        Ok(())
    }

    fn greet(&self, process: &mut Process) -> Result<(), String> {
        let grace = self.program.timeout.unwrap_or(GRACE);
        let mut offer = None;
        self.ask(process, "hub".into(), "wait", Some(grace), |message| {
            if message.command == "param" && message.get("name") == Some("variant") {
                offer = Some(message);
            }
        })?;
        let mut settings = self.program.settings.clone();
        let is_wanted = |name: &str| message::means(name, self.variant);
        let given = settings.iter().rfind(|(name, _)| name == "variant").map(|(_, value)| value.as_str());
        if let Some(own) = given.or(offer.as_ref().and_then(|offer| offer.get("value"))).filter(|own| !is_wanted(own)) {
            let offered = offer.iter().filter(|_| given.is_none()).flat_map(|offer| offer.get("values"));
            let Some(name) = offered.flat_map(|names| names.split(' ')).find(|name| is_wanted(name)) else {
                let wanted = if self.variant.code().is_some() {
                    self.variant.to_string()
                } else {
                    message::variant_name(self.variant)
                };
                return Err(format!("it plays on another board: its variant is {own}, and the match is {wanted}"));
            };
            settings.push(("variant".into(), name.into()));
        }
        let quoted =
            |text: &str| if text.is_empty() || text.contains([' ', '=']) { format!("\"{text}\"") } else { text.into() };
        for (name, value) in &settings {
            process.say(format!("set-param name={} value={}", quoted(name), quoted(value)));
        }
        let mut problem = None;
        self.ask(process, "init".into(), "ready", Some(4 * grace), |message| {
            if message.command == "error" {
                problem.get_or_insert(message.get("message").unwrap_or_default().to_owned());
            }
        })?;
        match problem {
            // It would play as another engine than the one that was asked for.
            Some(_) if !settings.is_empty() => return Err("it refuses a setting".into()),
            Some(problem) => tracing::warn!("{}: {problem}", self.program.name()),
            None => {}
        }
        Ok(())
    }

    /// Sends an order, and waits for one kind of answer. `other` gets the lines before it.
    fn ask(
        &self,
        process: &mut Process,
        order: String,
        answer: &str,
        patience: Option<Duration>,
        mut other: impl FnMut(Message),
    ) -> Result<Message, String> {
        process.say(order);
        let deadline = patience.map(|patience| Instant::now() + patience);
        loop {
            let line = process.hear(deadline, self.stop).map_err(|silence| match silence {
                Silence::TimeIsUp => format!("it did not say `{answer}` within {:.3?}", patience.unwrap_or_default()),
                Silence::Ended(reason) => reason,
            })?;
            let message = Message::parse(&line);
            match &*message.command {
                command if command == answer => return Ok(message),
                "id" | "param" | "info" | "pong" => {}
                _ => process.note(message.get("message").unwrap_or(&line)),
            }
            other(message);
        }
    }

    fn level(&self, clock: Option<Clock>) -> Vec<String> {
        let by_clock = clock.map(|Clock { moves, time, increment }| {
            // The protocol adds the increment before the move.
            let increment = increment.min(time);
            let moves = moves.map_or(String::new(), |moves| format!(" moves={moves}"));
            format!("level{moves} time={:.6} inc={}", (time - increment).as_secs_f64(), increment.as_secs_f64())
        });
        let lines = [
            self.program.depth.map(|depth| format!("level depth={depth}")),
            self.program.nodes.map(|nodes| format!("level nodes={nodes}")),
            self.program.move_time.map(|time| format!("level move-time={}", time.as_secs_f64())),
            by_clock,
        ];
        lines.into_iter().flatten().collect()
    }
}

impl ExternalEngine for HubEngine<'_> {
    /// An engine that has to be started again, and does not start, is an error.
    fn new_game(&mut self, _: &Game, _: Color) -> Result<(), ProgramError> {
        match &self.process {
            Some(process) if self.has_played => process.say("new-game".into()),
            Some(_) => {}
            None => self.restart()?,
        }
        self.has_played = true;
        self.process.iter_mut().for_each(|process| process.group.find_members());
        Ok(())
    }

    fn cpu_time(&self) -> Option<Duration> {
        self.process.as_ref()?.group.cpu_time()
    }

    /// With neither a time nor a `timeout`, the engine may take as long as it likes.
    fn choose(&mut self, game: &Game, moves: &[Move], clock: Option<Clock>) -> Result<Answer, String> {
        let mut process = self.process.take().ok_or("it is not running")?;
        let Program { move_time, timeout, .. } = *self.program;
        let for_a_move = move_time.map(|time| time + timeout.unwrap_or(GRACE)).or(timeout.filter(|_| clock.is_none()));
        let on_the_clock = clock.map(|left| left.time + CLOCK_MARGIN);
        let patience = for_a_move.into_iter().chain(on_the_clock).min();
        let order =
            format!("{}\n{}\ngo think", message::write_game(&game.line()[0], moves), self.level(clock).join("\n"));
        let began = Instant::now();
        let mut score = None;
        let mut depth = None;
        let note_search = |info: Message| {
            score = info
                .get("score")
                .and_then(|score| score.parse::<f64>().ok())
                .filter(|score| score.abs() < 1e6)
                .or(score);
            depth = info.get("depth").and_then(|depth| depth.parse().ok()).or(depth);
        };
        let chosen = self.ask(&mut process, order, "done", patience, note_search).and_then(|done| {
            let written: String = done.get("move").unwrap_or_default().chars().take(200).collect();
            let illegal = || format!("its move {written:?} is illegal in {}", game.position());
            message::read_move(game.position(), &written).ok_or_else(illegal)
        });
        match chosen {
            Ok(_) => self.process = Some(process),
            Err(_) if on_the_clock.is_some_and(|time| began.elapsed() >= time) => {
                return Err("it ran out of time".into());
            }
            Err(reason) => return Err(process.with_last_words(reason)),
        }
        chosen.map(|played| Answer { played, time: began.elapsed(), score, depth })
    }
}
