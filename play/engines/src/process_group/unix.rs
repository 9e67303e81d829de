//! A process group, with a shell that kills it once this process has ended.

use std::io;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// In the environment of each member, which its own children inherit even if they leave the group.
const MARK: &str = "BLONDIE_ENGINE";

/// Waits for its input to close, which happens however this process ends, and then kills the marked processes and its
/// own group. Where there is no `/proc`, it finds none of the former.
const WATCH: &str = r#"read -r _; kill -KILL $(grep -lsxzF "$0" /proc/[0-9]*/environ | cut -d/ -f3) 0"#;

pub(crate) struct ProcessGroup {
    pub leader: Child,
    /// A shell that runs [`WATCH`], if the system has one.
    watcher: Option<Child>,
    /// [`MARK`] with its value.
    mark: String,
    /// The ids of the members, when they were last looked for.
    members: Vec<u32>,
}

impl ProcessGroup {
    /// Starts a command in a group of its own, which the terminal's Ctrl-C does not reach.
    pub fn start(mut command: Command) -> io::Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let value = format!("{}.{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let mark = format!("{MARK}={value}");
        let mut watch = Command::new("/bin/sh");
        watch.args(["-c", WATCH, &mark]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut watcher = in_group(&mut watch, 0).spawn().ok();
        match in_group(command.env(MARK, value), watcher.as_ref().map_or(0, Child::id)).spawn() {
            Ok(leader) => Ok(Self { members: vec![leader.id()], leader, watcher, mark }),
            Err(error) => {
                watcher.as_mut().map(Child::wait);
                Err(error)
            }
        }
    }

    /// Finds the members whose CPU time counts, such as the engine behind a launcher script.
    pub fn find_members(&mut self) {
        let is_marked = |id: &u32| {
            let environment = std::fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            environment.split(|&byte| byte == 0).any(|entry| entry == self.mark.as_bytes())
        };
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        self.members = ids.filter(|&id| id != self.leader.id()).filter(is_marked).chain([self.leader.id()]).collect();
    }

    /// The members' CPU time so far, where the system tells it.
    pub fn cpu_time(&self) -> Option<Duration> {
        self.members.iter().filter_map(|&id| cpu_time(id)).reduce(Duration::saturating_add)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the watcher's input.
        self.watcher.as_mut().map(Child::wait);
        let _ = self.leader.kill().and_then(|()| self.leader.wait());
    }
}

/// Has a command join the process group with this id, or start one for 0.
fn in_group(command: &mut Command, id: u32) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, id as i32)
}

#[cfg(target_os = "linux")]
fn cpu_time(id: u32) -> Option<Duration> {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(id as i32)).ok()?;
    clock.now().ok().map(Duration::from)
}

#[cfg(not(target_os = "linux"))]
fn cpu_time(_: u32) -> Option<Duration> {
    None
}
