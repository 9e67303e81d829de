//! A job object, whose processes Windows kills when its handle closes. That happens however this process ends.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use win32job::{ExtendedLimitInfo, Job};

/// Starts a process that the console's Ctrl-C does not reach.
pub const NEW_PROCESS_GROUP: u32 = 0x200;

pub(crate) struct ProcessGroup {
    pub leader: Child,
    job: Job,
}

impl ProcessGroup {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let group = Self { leader: command.creation_flags(NEW_PROCESS_GROUP).spawn()?, job };
        group.job.assign_process(group.leader.as_raw_handle() as isize)?;
        Ok(group)
    }

    /// The job knows its members.
    pub fn find_members(&mut self) {}

    /// Windows counts CPU time in ticks of 16 ms, which is too coarse for one move.
    pub fn cpu_time(&self) -> Option<Duration> {
        None
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.leader.kill().and_then(|()| self.leader.wait());
    }
}
