//! A process that is spoken to in lines. Threads do the reading and writing, so one that does neither holds nothing up.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use blondie_input::text;

use crate::process_group::ProcessGroup;

/// How long a process gets to quit before it is killed.
const FAREWELL: Duration = Duration::from_millis(200);
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How many of a process's last lines are kept for an error's message, and how much of each.
const LAST_LINES: usize = 5;
const LAST_CHARACTERS: usize = 300;

/// Why no line came.
pub(crate) enum Silence {
    TimeIsUp,
    /// The reason in words.
    Ended(String),
}

#[derive(Clone, Default)]
struct LastWords(Arc<Mutex<VecDeque<String>>>);

impl LastWords {
    fn note(&self, line: &str) {
        if let Some(mut lines) = self.0.lock().ok().filter(|_| !line.trim().is_empty()) {
            lines.push_back(line.trim().chars().filter(|c| !c.is_control()).take(LAST_CHARACTERS).collect());
            if lines.len() > LAST_LINES {
                lines.pop_front();
            }
        }
    }
}

pub(crate) struct Process {
    pub group: ProcessGroup,
    orders: Sender<String>,
    answers: Receiver<io::Result<String>>,
    last_words: LastWords,
    /// The thread that reads the process's standard error.
    error_reader: Option<JoinHandle<()>>,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup::start(command)?;
        let (orders, queued) = mpsc::channel::<String>();
        let (heard, answers) = mpsc::sync_channel(64);
        let last_words = LastWords::default();
        let id = group.leader.id();
        if let (Some(mut input), Some(output)) = (group.leader.stdin.take(), group.leader.stdout.take()) {
            std::thread::spawn(move || {
                queued.into_iter().try_for_each(|order| input.write_all((order + "\n").as_bytes()))
            });
            std::thread::spawn(move || text::lines(output).try_for_each(|line| heard.send(line)));
        }
        let error_reader = group.leader.stderr.take().map(|errors| {
            let last_words = last_words.clone();
            std::thread::spawn(move || {
                for line in text::lines(errors).flatten() {
                    tracing::info!("engine {id} notes: {line}");
                    last_words.note(&line);
                }
            })
        });
        Ok(Self { group, orders, answers, last_words, error_reader })
    }

    /// Sends one or more lines.
    pub fn say(&self, order: String) {
        tracing::debug!("engine {} is told: {order}", self.group.leader.id());
        let _ = self.orders.send(order);
    }

    /// The process's next line, if that comes before the `deadline` and before `stop` is set.
    pub fn hear(&mut self, deadline: Option<Instant>, stop: &AtomicBool) -> Result<String, Silence> {
        loop {
            let left = deadline.map_or(Some(LOOK_EVERY), |deadline| deadline.checked_duration_since(Instant::now()));
            let left = left.filter(|_| !stop.load(Ordering::Relaxed)).ok_or(Silence::TimeIsUp)?;
            let has_exited = match self.answers.recv_timeout(left.min(LOOK_EVERY)) {
                Ok(Ok(line)) => {
                    tracing::debug!("engine {} says: {line}", self.group.leader.id());
                    return Ok(line);
                }
                Ok(Err(error)) => return Err(Silence::Ended(format!("its output is unreadable: {error}"))),
                // A child of its own may keep its output open.
                Err(RecvTimeoutError::Timeout) => {
                    self.group.leader.try_wait().ok().flatten().is_some_and(|status| !status.success())
                }
                Err(RecvTimeoutError::Disconnected) => true,
            };
            if has_exited {
                let died = |status| format!("it died ({status})");
                return Err(Silence::Ended(self.exit().map_or("it closed its output".into(), died)));
            }
        }
    }

    /// Counts a line of output among the process's last words.
    pub fn note(&self, line: &str) {
        self.last_words.note(line);
    }

    /// A reason for giving the process up, followed by what it said last.
    pub fn with_last_words(&self, reason: String) -> String {
        let lines = self.last_words.0.lock().map(|lines| Vec::from(lines.clone())).unwrap_or_default();
        if lines.is_empty() { reason } else { format!("{reason}; its last words: {}", lines.join(" / ")) }
    }

    /// Waits a moment for the process to end, and for all that it has written to be read.
    fn exit(&mut self) -> Option<ExitStatus> {
        let began = Instant::now();
        loop {
            let status = self.group.leader.try_wait().ok().flatten();
            if began.elapsed() > FAREWELL || (status.is_some() && self.error_reader.iter().all(JoinHandle::is_finished))
            {
                return status;
            }
            std::thread::sleep(FAREWELL / 100);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.say("quit".into());
        self.exit();
    }
}
