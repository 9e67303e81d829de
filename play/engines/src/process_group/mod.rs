//! A program with all the processes that it starts, none of which may outlive this one.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::ProcessGroup;
#[cfg(windows)]
pub use windows::NEW_PROCESS_GROUP;
#[cfg(windows)]
pub(crate) use windows::ProcessGroup;
