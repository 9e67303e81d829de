//! The child process that holds an engine's library, and speaks Hub for it.

use std::io::{self, Write};
use std::path::Path;

use blondie_draughts::{Position, Variant};
use blondie_input::text;

use super::interface::{read_board, variant_of, write_board, write_history};
use super::library::Library;
use crate::hub::{Message, complaint, introduction, read_game, write_move};
use crate::level::Level;

/// Standard output, for the protocol alone. What the engine prints goes to standard error from now on.
fn take_output() -> io::Result<Box<dyn Write>> {
    #[cfg(unix)]
    {
        let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        nix::unistd::dup2_stdout(io::stderr())?;
        Ok(Box::new(std::fs::File::from(own)))
    }
    #[cfg(windows)]
    #[allow(unsafe_code)]
    {
        let own = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
        // SAFETY: it takes two numbers, and nothing in this process holds the handle that it closes.
        unsafe { libc::dup2(2, 1) };
        Ok(Box::new(std::fs::File::from(own)))
    }
}

/// Loads a library, and serves as a Hub engine until `quit` or the end of the input.
pub fn host(path: &Path) -> io::Result<()> {
    let mut output = take_output()?;
    let library = Library::open(path).map_err(io::Error::other)?;
    serve(&library, &mut output)
}

/// The variant that a library plays now.
fn variant_in(library: &Library) -> io::Result<Variant> {
    let game = library.command("get gametype").ok().filter(|game| !game.trim().is_empty());
    let variant = game.as_ref().map_or(Some(Variant::english()), |game| variant_of(game.trim().parse().ok()?));
    let unknown = || format!("it plays the game type {}, which Blondie does not", game.unwrap_or_default());
    variant.ok_or_else(unknown).map_err(io::Error::other)
}

fn serve(library: &Library, output: &mut dyn Write) -> io::Result<()> {
    let mut variant = variant_in(library)?;
    let mut line = vec![Position::start(variant)];
    let mut level = Level::default();
    let mut is_new_game = true;
    for order in text::lines(io::stdin()) {
        let order = Message::parse(&order?);
        let answer = match &*order.command {
            "hub" => Some(introduction("CheckerBoard", &[variant], &[])),
            "init" => {
                // A setting may have changed the variant.
                variant = variant_in(library)?;
                Some("ready".into())
            }
            "set-param" => {
                let [name, value] = ["name", "value"].map(|key| order.get(key).unwrap_or_default());
                // Some engines take a setting, and report only that they cannot save it.
                let has_it = || library.command(&format!("get {name}")).is_ok_and(|present| present == value);
                let refusal = library.command(&format!("set {name} {value}")).err().filter(|_| !has_it());
                refusal.map(|reply| complaint(format!("it does not take `set {name} {value}` {reply}").trim_end()))
            }
            "go" => {
                let time = level.for_search().usual_time().unwrap_or_default();
                Some(ask(library, &line, time, std::mem::take(&mut is_new_game)))
            }
            "quit" => break,
            other => {
                match other {
                    "new-game" => is_new_game = true,
                    "pos" => (line, _) = read_game(variant, &order).map_err(io::Error::other)?,
                    "level" => level.take(|key| order.get(key)).map_err(io::Error::other)?,
                    _ => {}
                }
                None
            }
        };
        answer.map(|answer| output.write_all((answer + "\n").as_bytes())).transpose()?;
    }
    Ok(())
}

/// The engine's move at the end of a game's `line`, as Hub's `info` and `done`. It gives that only as the changed board.
fn ask(library: &Library, line: &[Position], time: std::time::Duration, is_new_game: bool) -> String {
    let variant = line[0].variant();
    let position = line[line.len() - 1];
    let (mut board, colour) = write_board(&position);
    // An engine that does not know this command has to do without.
    let _ = library.command(&write_history(line));
    let status = library.get_move(&mut board, colour, time, is_new_game);
    let left = read_board(variant, &board, colour).map(|left| left.with_turn(!position.turn()));
    let played = left.and_then(|left| position.move_to(&left));
    let written = match (played, left) {
        (Some(played), _) => write_move(variant, played),
        (None, Some(left)) => format!("\"to {left}\""),
        (None, None) => "\"to a board that cannot be\"".into(),
    };
    format!("info status=\"{}\"\ndone move={written}", status.replace(|c: char| c == '"' || c.is_control(), " ").trim())
}
