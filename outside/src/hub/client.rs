//! An outside engine as a process that is asked for moves. Whatever it does wrong costs it the game, and nothing more.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use blondie_draughts::{International, Move, Position};
use blondie_engine::PlayerOption;
use blondie_input::text;

use super::message::{self, Message};

/// How long a process gets to quit before it is killed.
const FAREWELL: Duration = Duration::from_millis(200);

/// Why a program cannot play at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// The command cannot be split into words.
    #[error("{0:?} is not a command: a quote is not closed")]
    Command(String),
    /// An option is unknown or out of range.
    #[error("{0:?} is not an option of hub; it takes move-time=SECONDS, depth=N and timeout=SECONDS, each up to 3600")]
    Option(String),
    /// The system would not start it.
    #[error("cannot start {0:?}: {1}")]
    Start(String, std::io::Error),
}

/// A command, and the terms on which it plays.
#[derive(Hash)]
pub struct Program {
    words: Vec<String>,
    level: String,
    /// How long it may take to start, and over its time for a move.
    grace: Duration,
    move_time: Duration,
}

impl Program {
    /// Reads `hub:COMMAND[,move-time=SECONDS][,depth=N][,timeout=SECONDS]`. The command is split as a shell would, but
    /// no shell runs it.
    pub fn new(command: &str, options: &str) -> Result<Self, ProgramError> {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| ProgramError::Command(command.into()))?;
        let (mut move_time, mut depth, mut grace) = (None, None, Duration::from_secs(5));
        for PlayerOption { text, key, value, .. } in PlayerOption::all(options) {
            let number = value.parse().ok().filter(|number| (0.001..=3600.0).contains(number));
            match (&*key, number) {
                ("move-time" | "movetime" | "time", Some(seconds)) => {
                    move_time = Some(Duration::from_secs_f64(seconds))
                }
                ("timeout", Some(seconds)) => grace = Duration::from_secs_f64(seconds),
                ("depth", Some(plies @ 1.0..)) => depth = Some(plies as u32),
                _ => return Err(ProgramError::Option(text.into())),
            }
        }
        let move_time = move_time.or(depth.is_none().then_some(Duration::from_millis(100)));
        let levels = [
            depth.map(|depth| format!("level depth={depth}")),
            move_time.map(|time| format!("level move-time={}", time.as_secs_f64())),
        ];
        Ok(Self {
            words,
            level: levels.into_iter().flatten().collect::<Vec<_>>().join("\n"),
            grace,
            move_time: move_time.unwrap_or_default(),
        })
    }

    /// The same for equal programs.
    pub fn id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

/// Threads do its reading and writing, so that a process that does neither cannot hold up the game.
struct Process {
    child: Child,
    orders: Sender<String>,
    answers: Receiver<std::io::Result<String>>,
}

impl Process {
    fn start(program: &Program) -> Result<Self, ProgramError> {
        let mut command = Command::new(&program.words[0]);
        command.args(&program.words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(|error| ProgramError::Start(program.words[0].clone(), error))?;
        let ((orders, queued), (heard, answers)) = (mpsc::channel(), mpsc::sync_channel(16));
        if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
            std::thread::spawn(move || {
                queued.into_iter().try_for_each(|order: String| input.write_all((order + "\n").as_bytes()))
            });
            std::thread::spawn(move || text::lines(output).try_for_each(|line| heard.send(line)));
        }
        Ok(Self { child, orders, answers })
    }

    /// Sends an order, and waits for one kind of answer.
    fn ask(&mut self, order: String, answer: &str, patience: Duration) -> Result<Message, String> {
        let _ = self.orders.send(order);
        let (deadline, silent) =
            (Instant::now() + patience, || format!("it did not say `{answer}` within {patience:?}"));
        loop {
            match self.answers.recv_timeout(deadline.checked_duration_since(Instant::now()).ok_or_else(silent)?) {
                Ok(Ok(line)) => match Message::parse(&line) {
                    message if message.command == answer => return Ok(message),
                    _ => {}
                },
                Ok(Err(error)) => return Err(format!("its output is unreadable: {error}")),
                Err(RecvTimeoutError::Timeout) => return Err(silent()),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self
                        .exit()
                        .map_or("it closed its output".into(), |status| format!("it died ({status})")));
                }
            }
        }
    }

    /// Waits a moment for it to end.
    fn exit(&mut self) -> Option<std::process::ExitStatus> {
        (0..20).find_map(|_| {
            self.child.try_wait().ok().flatten().or_else(|| {
                std::thread::sleep(FAREWELL / 20);
                None
            })
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.orders.send("quit".into());
        if self.exit().is_none() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// A program's process, which is started when it is needed, and again after it has forfeited.
pub struct HubEngine<'a> {
    /// The program.
    pub program: &'a Program,
    process: Option<Process>,
}

impl<'a> HubEngine<'a> {
    /// Starts no process yet.
    pub fn new(program: &'a Program) -> Self {
        Self { program, process: None }
    }

    /// Tells it that another game begins.
    pub fn new_game(&mut self) {
        self.process.iter().for_each(|process| drop(process.orders.send("new-game".into())));
    }

    /// Its move in the position after some `moves` from the start, or why it forfeits. It is an error if the command
    /// cannot be run at all.
    pub fn choose(
        &mut self,
        position: &Position<International>,
        moves: &[Move],
    ) -> Result<Result<Move, String>, ProgramError> {
        let (Program { level, grace, move_time, .. }, is_new) = (self.program, self.process.is_none());
        let mut process = self.process.take().map_or_else(|| Process::start(self.program), Ok)?;
        let mut ask = || {
            if is_new {
                process.ask("hub".into(), "wait", *grace)?;
                process.ask("init".into(), "ready", 4 * *grace)?;
            }
            let moves = moves.iter().copied().map(message::write_move).collect::<Vec<_>>().join(" ");
            let moves = if moves.is_empty() { moves } else { format!(" moves=\"{moves}\"") };
            let order = format!("pos pos={}{moves}\n{level}\ngo think", message::write_position(&Position::start()));
            let done = process.ask(order, "done", *move_time + *grace)?;
            let written: String = done.get("move").unwrap_or_default().chars().take(200).collect();
            message::read_move(position, &written)
                .ok_or_else(|| format!("its move {written:?} is illegal in {position}"))
        };
        let chosen = ask();
        self.process = chosen.is_ok().then_some(process);
        Ok(chosen)
    }
}
