//! A Blondie player as a shared library that CheckerBoard can load. `docs/engines.md` says how.

#![allow(unsafe_code)]

mod player;
mod settings;

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use blondie_draughts::Square;
use blondie_engines::checkerboard::{Board, MoveDescription, read_board};

use player::LibraryPlayer;
use settings::Settings;

/// The room that the interface promises for a text, with the zero at its end.
const ROOM: usize = 1024;

static SETTINGS: LazyLock<Mutex<Settings>> = LazyLock::new(|| Mutex::new(Settings::new()));

/// Only `getmove` takes this, so commands are answered during a search.
static PLAYER: LazyLock<Mutex<LibraryPlayer>> = LazyLock::new(|| Mutex::new(LibraryPlayer::new()));

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Needs [`ROOM`] bytes at `buffer`.
unsafe fn write_text(buffer: *mut c_char, text: &str) {
    let length = text.floor_char_boundary(ROOM - 1);
    // SAFETY: the caller has room for the text and its zero.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
        buffer.add(length).write(0);
    }
}

/// Plays a move for `colour` on the `board`, in about so many `seconds`, or as soon as `play_now` is not zero.
///
/// # Safety
/// The pointers must be valid as CheckerBoard's interface says, with 1,024 bytes at `status`. `description` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn getmove(
    board: *mut Board,
    colour: c_int,
    seconds: f64,
    status: *mut c_char,
    play_now: *mut c_int,
    info: c_int,
    _more_info: c_int,
    description: *mut MoveDescription,
) -> c_int {
    // SAFETY: the caller's pointers are valid, and only `play_now` is written by another thread.
    unsafe {
        let play_now = AtomicI32::from_ptr(play_now);
        let is_hurried = || play_now.load(Ordering::Relaxed) != 0;
        let show = |text: &str| write_text(status, text);
        let terms = lock(&SETTINGS).terms(seconds, info & 1 != 0);
        let (result, described) = lock(&PLAYER).play(&mut *board, colour, terms, is_hurried, show);
        if !description.is_null() {
            description.write(described);
        }
        result as c_int
    }
}

/// Returns whether `colour` has a move between the squares of these numbers, and describes that move.
///
/// # Safety
/// The pointers must be valid as CheckerBoard's interface says.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn islegal(
    board: *const Board,
    colour: c_int,
    from: c_int,
    to: c_int,
    description: *mut MoveDescription,
) -> c_int {
    let variant = lock(&SETTINGS).variant();
    let ends = [from, to].map(|number| Square::from_number(variant.board, number as u32));
    // SAFETY: the caller's pointers are valid.
    unsafe {
        let described = read_board(variant, &*board, colour).and_then(|position| {
            let played =
                position.legal_moves().into_iter().find(|legal| [Some(legal.from()), Some(legal.to())] == ends)?;
            Some(MoveDescription::new(&position, played))
        });
        described.map(|described| description.write(described)).is_some().into()
    }
}

/// Answers a command, and returns whether it was understood.
///
/// # Safety
/// `command` must end with a zero, and `reply` must have 1,024 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn enginecommand(command: *const c_char, reply: *mut c_char) -> c_int {
    // SAFETY: as the caller promises.
    unsafe {
        let answer = lock(&SETTINGS).obey(&CStr::from_ptr(command).to_string_lossy());
        let (Ok(text) | Err(text)) = &answer;
        write_text(reply, text);
        answer.is_ok().into()
    }
}
