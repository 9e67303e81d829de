//! Starts this process's holder, and hands it a socket for each connection.

use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use crate::lock;

/// The hidden command of `blondie` that calls [`super::serve_as_holder`].
pub const HOLDER_COMMAND: &str = "sqlite-holder";

static IS_WANTED: AtomicBool = AtomicBool::new(false);

/// From now on, this process leaves each SQLite file to a child process.
pub fn use_a_holder() {
    IS_WANTED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_wanted() -> bool {
    IS_WANTED.load(Ordering::Relaxed)
}

struct Holder {
    child: Child,
    /// The holder's standard input. The holder ends when this closes.
    control: UnixStream,
}

impl Holder {
    fn start() -> io::Result<Self> {
        let (control, input) = UnixStream::pair()?;
        let mut command = blondie_input::shell::own_command()?;
        // In a group of its own, the holder outlasts Ctrl-C, so that the last commit can still be made.
        command.arg(HOLDER_COMMAND).stdin(OwnedFd::from(input)).stdout(Stdio::null()).process_group(0);
        Ok(Self { child: command.current_dir("/").spawn()?, control })
    }

    fn connect(&mut self) -> io::Result<UnixStream> {
        let (near, far) = UnixStream::pair()?;
        let sockets = [far.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut enclosure = SendAncillaryBuffer::new(&mut space);
        enclosure.push(SendAncillaryMessage::ScmRights(&sockets));
        sendmsg(&self.control, &[IoSlice::new(&[0])], &mut enclosure, SendFlags::empty())?;
        // macOS loses a socket that is closed here before the holder has taken it.
        self.control.read_exact(&mut [0])?;
        near.set_nonblocking(true)?;
        Ok(near)
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The holder of one process. A forked process adds a slot of its own, since it may have inherited its parent's locked.
struct Slot {
    process: u32,
    holder: Mutex<Option<Holder>>,
    next: OnceLock<Box<Self>>,
}

fn own_slot() -> &'static Slot {
    static FIRST: OnceLock<Box<Slot>> = OnceLock::new();
    let process = std::process::id();
    let mut place = &FIRST;
    loop {
        let slot = place.get_or_init(|| Slot { process, holder: Mutex::default(), next: OnceLock::new() }.into());
        if slot.process == process {
            return slot;
        }
        place = &slot.next;
    }
}

/// A socket to the holder, which is started if there is none or if it has been killed.
pub(super) fn connect() -> io::Result<UnixStream> {
    let mut holder = lock(&own_slot().holder);
    match holder.as_mut().map(Holder::connect) {
        Some(Err(error)) if has_ended(&error) => holder.insert(Holder::start()?).connect(),
        Some(connected) => connected,
        None => holder.insert(Holder::start()?).connect(),
    }
}

fn has_ended(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}
