//! A child process, its log, and what it has used.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

pub use nix::sys::signal::Signal;
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::{eventually, until};

pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts a command with both its outputs going to a file in `folder`.
    pub fn start(command: &mut Command, folder: &Path) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let log = folder.join(format!("{}.log", COUNT.fetch_add(1, Ordering::Relaxed)));
        let file = File::create(&log).unwrap();
        Self {
            child: command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(),
            log,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// For SIGSTOP, this returns only once every thread has stopped, which takes a moment on a busy machine.
    pub fn signal(&self, signal: Signal) {
        let id = Pid::from_raw(self.id() as i32);
        nix::sys::signal::kill(id, signal).unwrap();
        if signal == Signal::SIGSTOP {
            waitpid(id, Some(WaitPidFlag::WUNTRACED)).unwrap();
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    pub fn wait_for_log(&self, text: &str) {
        until(&format!("a log says {text:?}"), || self.log().contains(text));
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("a process exits", || self.child.try_wait().unwrap())
    }

    pub fn stop_with(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.wait()
    }

    /// The ids of the child processes.
    pub fn children(&self) -> Vec<u32> {
        let listed = Command::new("pgrep").args(["-P", &self.id().to_string()]).output().unwrap();
        String::from_utf8_lossy(&listed.stdout).lines().map(|line| line.parse().unwrap()).collect()
    }

    /// CPU seconds of the process and its children, past and present. Linux only.
    pub fn cpu_seconds(&self) -> f64 {
        let ticks = |id: u32| ticks(Path::new(&format!("/proc/{id}/stat")), 4);
        (ticks(self.id()) + self.children().into_iter().map(ticks).sum::<f64>()) / 100.0
    }

    /// CPU seconds of the threads of one name. Linux only.
    pub fn thread_seconds(&self, name: &str) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.id())).unwrap().map(|entry| entry.unwrap().path());
        let named =
            threads.filter(|thread| fs::read_to_string(thread.join("comm")).is_ok_and(|found| found.trim() == name));
        named.map(|thread| ticks(&thread.join("stat"), 2)).sum::<f64>() / 100.0
    }

    /// The most memory that the process has had resident, in MB. Linux only.
    pub fn peak_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

/// User and system time, then the same two of children that were waited for: the sum of the first `fields` of these.
fn ticks(stat: &Path, fields: usize) -> f64 {
    let text = fs::read_to_string(stat).unwrap_or_default();
    let after_name = text.rsplit(')').next().unwrap();
    after_name.split_whitespace().skip(11).take(fields).map(|field| field.parse::<f64>().unwrap()).sum()
}

/// Whether a process exists and is more than a zombie.
pub fn is_alive(id: u32) -> bool {
    let listed = Command::new("ps").args(["-o", "stat=", "-p", &id.to_string()]).output().unwrap();
    String::from_utf8_lossy(&listed.stdout).trim().starts_with(|state| state != 'Z')
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- the log of process {} ends:\n{}",
                self.id(),
                lines[lines.len().saturating_sub(8)..].join("\n")
            );
        }
    }
}
