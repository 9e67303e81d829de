//! Ends a process that cannot obey a signal, as when it is blocked in writing to a pipe that nobody reads.

use std::io;
#[cfg(windows)]
use std::process::exit;
use std::time::Duration;

/// A process has to be found stuck so many times in a row, with this pause before each.
const LOOKS: u32 = 20;
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Listens for a signal on a thread of its own, since the command's may be the one that is blocked. After the signal, the
/// process exits as soon as it has been stuck for a second.
pub fn watch<F: Future<Output = i32> + 'static>(
    listen: fn() -> io::Result<F>,
    is_stuck: fn() -> bool,
) -> io::Result<()> {
    let (listening, is_listening) = std::sync::mpsc::channel();
    let wait = move || -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let _inside = runtime.enter();
        let signal = listen()?;
        listening.send(()).ok();
        let number = runtime.block_on(signal);
        let mut looks = 0;
        while looks < LOOKS {
            std::thread::sleep(LOOK_EVERY);
            looks = if is_stuck() { looks + 1 } else { 0 };
        }
        exit(128 + number)
    };
    let thread = std::thread::Builder::new().name("signals".into()).spawn(wait)?;
    is_listening.recv().or_else(|_| thread.join().unwrap_or(Ok(())))
}

/// An ordinary exit would flush standard output, and block there too.
#[cfg(unix)]
#[allow(unsafe_code)]
fn exit(code: i32) -> ! {
    // SAFETY: the call has no precondition.
    unsafe { libc::_exit(code) }
}

/// Whether standard output, or any other pipe that this process writes to, is full.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn has_stalled_reader() -> bool {
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let descriptors = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // SAFETY: the call only asks about a descriptor, which may be closed.
    let is_for_writing = |&fd: &i32| unsafe { libc::fcntl(fd, libc::F_GETFL) & libc::O_ACCMODE == libc::O_WRONLY };
    // SAFETY: the one entry outlives the call, and its descriptor may be closed.
    let is_full = |fd| unsafe { libc::poll(&mut libc::pollfd { fd, events: libc::POLLOUT, revents: 0 }, 1, 0) == 0 };
    descriptors.filter(is_for_writing).chain([libc::STDOUT_FILENO]).any(is_full)
}

/// On Windows, Ctrl-C also ends the reader.
#[cfg(windows)]
pub fn has_stalled_reader() -> bool {
    false
}
