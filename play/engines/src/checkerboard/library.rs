//! The calls into an engine's library. They are only as safe as the engine, which is why it gets a process of its own.

use std::error::Error;
use std::ffi::{CStr, c_int, c_void};
use std::path::Path;
use std::time::Duration;

use super::interface::{Board, MAX_COMMAND};

type GetMove =
    unsafe extern "system" fn(*mut Board, c_int, f64, *mut u8, *mut c_int, c_int, c_int, *mut c_void) -> c_int;
type EngineCommand = unsafe extern "system" fn(*mut u8, *mut u8) -> c_int;

/// Bits of `getmove`'s `info`.
const NEW_GAME: c_int = 1;
const EXACT_TIME: c_int = 2;

/// The interface promises 1,024 bytes for a text, and some engines take more.
const ROOM: usize = 8192;

pub(super) struct Library {
    get_move: GetMove,
    engine_command: Option<EngineCommand>,
    /// Keeps the two functions in memory.
    _loaded: libloading::Library,
}

fn text_of(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into()
}

impl Library {
    pub fn open(path: &Path) -> Result<Self, Box<dyn Error + Send + Sync>> {
        // SAFETY: the user has named this library as one with CheckerBoard's interface, which fixes these types.
        unsafe {
            let loaded = libloading::Library::new(path)?;
            let get_move = *loaded.get::<GetMove>(b"getmove")?;
            let engine_command = loaded.get::<EngineCommand>(b"enginecommand").ok().map(|symbol| *symbol);
            Ok(Self { get_move, engine_command, _loaded: loaded })
        }
    }

    /// The engine's reply: `Ok` if it has understood the command.
    pub fn command(&self, command: &str) -> Result<String, String> {
        let Some(engine_command) = self.engine_command.filter(|_| command.len() <= MAX_COMMAND) else {
            return Err(String::new());
        };
        let mut text = [0; ROOM];
        let mut reply = [0; ROOM];
        text[..command.len()].copy_from_slice(command.as_bytes());
        // SAFETY: the command ends with a zero, and both buffers are as long as the interface says.
        let understood = unsafe { engine_command(text.as_mut_ptr(), reply.as_mut_ptr()) } != 0;
        if understood { Ok(text_of(&reply)) } else { Err(text_of(&reply)) }
    }

    /// Has the engine play its move on the board, and gives what it says of its search.
    pub fn get_move(&self, board: &mut Board, colour: c_int, time: Duration, is_new_game: bool) -> String {
        let mut status = [0; ROOM];
        let mut play_now = 0;
        let mut described = [0 as c_int; 256];
        let info = EXACT_TIME | if is_new_game { NEW_GAME } else { 0 };
        let text = status.as_mut_ptr();
        let description = described.as_mut_ptr().cast();
        // SAFETY: each pointer is to as much memory as the interface says. A move's description takes 67 integers.
        unsafe { (self.get_move)(board, colour, time.as_secs_f64(), text, &raw mut play_now, info, 0, description) };
        text_of(&status)
    }
}
