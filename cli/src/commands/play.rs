//! `blondie play`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use blondie_analysis::{Reviewer, WantedTables};
use blondie_draughts::{Color, Counting, Move, MoveError, Position, Variant};
use blondie_engine::{FriendlyGame, InteractiveEngine, Kernel};
use blondie_input::save::Output;
use blondie_input::text;
use blondie_methods::Entrant;
use blondie_players::{Lineup, usual_judge};
use blondie_runs::{Judge, read_position};
use blondie_store::Location;

use crate::error::explain;
use crate::output::{self, board, line};

const COMMANDS: &str = "Type a move, such as 11-15, 11 15 or 9x27, or one of these:
  moves        the legal moves          hint     the best move for you
  undo         take back your move      draw     offer a draw
  fen [FEN]    show or set a position   resign   give up
  save [FILE]  write the game as PDN    quit     leave, as the end of the input does
On the board, b and w are men, and B and W are kings.";

/// Play a game in the terminal
#[derive(clap::Args)]
#[command(after_help = format!("{COMMANDS}

{}

Examples:
  blondie play
  blondie play level:3
  blondie play master,move-time=1 --second
  blondie play material,depth=2 --variant international", crate::help::PLAYERS))]
pub struct Arguments {
    /// Your opponent [default: master]
    player: Option<String>,

    /// Your side [default: the one that moves first]
    #[arg(long, visible_alias = "color", ignore_case = true, value_parser = ["black", "white"])]
    colour: Option<String>,

    /// Let your opponent move first
    #[arg(long, conflicts_with = "colour")]
    second: bool,

    /// The position to start from [default: the start]
    #[arg(long)]
    fen: Option<String>,

    /// The board and its rules [default: the player's, or english]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,

    /// Write the game to this file when it ends, or when you leave
    #[arg(long, value_name = "FILE.pdn")]
    pdn: Option<PathBuf>,

    /// The longest that your opponent thinks about a move, and that a hint takes
    #[arg(long, value_name = "S", default_value = "10", value_parser = crate::seconds::parse)]
    seconds: Duration,

    /// Varies your opponent's play. A game's PDN has it in the tag Seed [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let lineup = Lineup::for_person(arguments.player.as_deref(), arguments.variant, &location).await?;
    let opponent = lineup.own_player()?.clone();
    let inputs = output::inputs(&location, lineup.files());
    let pdn = arguments.pdn.as_deref().map(|path| Output::named(path, &inputs)).transpose()?;
    let start = read_position(lineup.variant, arguments.fen.as_deref()).context("--fen")?;
    let side = match &arguments.colour {
        Some(colour) if colour.eq_ignore_ascii_case("white") => Color::White,
        Some(_) => Color::Black,
        None if arguments.second => !start.turn(),
        None => start.turn(),
    };
    let seed = arguments.seed.unwrap_or_else(|| rand::random::<u32>().into());
    let kernel = Kernel::from_env()?;
    let patience = arguments.seconds;
    let engine = InteractiveEngine::new(kernel, seed, patience);
    let judge = match Judge::of_opponent(&opponent.label, &opponent.contestant) {
        Some(judge) => judge,
        // The user has been told already that `material` stands in.
        None if arguments.player.is_none() => Judge::built_in(lineup.variant),
        None => usual_judge(lineup.variant, &location).await?,
    };
    TerminalGame { opponent, judge, engine, kernel, patience, seed, game: FriendlyGame::new(start, side), inputs, pdn }
        .play()
}

/// What the person types.
type Lines<'a> = &'a mut dyn Iterator<Item = io::Result<String>>;

struct TerminalGame {
    opponent: Entrant,
    judge: Judge,
    engine: InteractiveEngine,
    kernel: Kernel,
    /// The longest that an answer takes.
    patience: Duration,
    seed: u64,
    game: FriendlyGame,
    /// The files that no game may be added to.
    inputs: Vec<PathBuf>,
    pdn: Option<Output>,
}

impl TerminalGame {
    fn show(&self) -> Result<()> {
        let board = board::draw(self.game.game().position(), self.game.person(), self.game.moves().last().copied());
        line(format_args!("\n{board}\n"))
    }

    fn play(mut self) -> Result<()> {
        line(format_args!(
            "You are {} against {}. Type a move, such as {}, or `help`.",
            self.game.person(),
            self.opponent.label,
            self.game.game().position().written_moves(Counting::Merged).first().map_or("11-15", String::as_str)
        ))?;
        let mut lines = text::lines(io::stdin());
        let mut shown = None;
        while self.game.result().is_none() {
            let position = *self.game.game().position();
            if position.turn() != self.game.person() {
                self.reply()?;
                continue;
            } else if shown.replace(position) != Some(position) {
                self.show()?;
            }
            write!(io::stdout(), "{}> ", if position.must_capture() { "You must capture" } else { "Your move" })?;
            io::stdout().flush()?;
            match lines.next().transpose()? {
                Some(typed) if self.obey(typed.trim(), &mut lines)? => {}
                _ => break,
            }
        }
        if let Some((winner, words)) = self.game.result() {
            self.show()?;
            let verdict = match winner {
                None => "The game is drawn".into(),
                Some(winner) if winner == self.game.person() => "You win".into(),
                _ => format!("{} wins", self.opponent.label),
            };
            line(format_args!("{verdict}: {words}."))?;
        } else {
            line("")?;
        }
        self.pdn.as_ref().map_or(Ok(()), |output| self.save(output))
    }

    fn reply(&mut self) -> Result<()> {
        let position = *self.game.game().position();
        let Entrant { label, contestant } = &self.opponent;
        let played = self.engine.reply(contestant, self.game.game().line()).context("the game is not over")?;
        line(format_args!("{label} plays {}", position.written(played)))?;
        let guess = |(guess, chance): (Move, f64)| format!("{} {:.0}%", position.written(guess), 100.0 * chance);
        let guesses: Vec<String> = self.engine.guesses(contestant, &position).into_iter().map(guess).collect();
        if !guesses.is_empty() {
            line(format_args!("  its best guesses: {}", guesses.join(", ")))?;
        }
        self.game.play(played);
        Ok(())
    }

    /// What the judge says in the time for an answer. Up to half of that goes to its tables, and the search has the rest.
    fn ask_judge<T>(&self, ask: impl FnOnce(&Reviewer<'_>) -> T) -> Result<T> {
        let began = Instant::now();
        if let Some(tables) = WantedTables::for_position(self.game.game().position()) {
            tables.pauses(self.patience / 2).for_each(std::thread::sleep);
        }
        let time_left = self.patience.saturating_sub(began.elapsed());
        let stop = &AtomicBool::new(false);
        let (working, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                _ = finished.recv_timeout(time_left);
                stop.store(true, Ordering::Relaxed);
            });
            let _working = working;
            Ok(ask(&Reviewer::new(self.judge.contestant.clone(), self.kernel, stop)?.without_waiting()))
        })
    }

    /// Starts a game from another position. If the present one has moves and is to go to the `pdn` file, the person is asked first.
    fn set_up(&mut self, start: Position, lines: Lines<'_>) -> Result<()> {
        if let Some(output) = self.pdn.as_ref().filter(|_| !self.game.moves().is_empty()) {
            let path = output.path().display();
            write!(io::stdout(), "End this game, add it to {path}, and start from that position? (yes/no) ")?;
            io::stdout().flush()?;
            let answer = lines.next().transpose()?.unwrap_or_default();
            if !matches!(&*answer.trim().to_ascii_lowercase(), "yes" | "y") {
                return line("The game goes on.");
            } else if let Err(error) = self.save(output) {
                return line(format_args!("{error:#}. The game goes on."));
            }
        }
        self.game = FriendlyGame::new(start, self.game.person());
        self.engine.reset_clock();
        Ok(())
    }

    /// Acts on a line, and says whether to go on. A question takes its answer from the further `lines`.
    fn obey(&mut self, typed: &str, lines: Lines<'_>) -> Result<bool> {
        let position = *self.game.game().position();
        let (word, rest) = typed.split_once(' ').unwrap_or((typed, ""));
        let legal = || position.written_moves(Counting::Merged).join(" ");
        match (&*word.to_ascii_lowercase(), rest.trim()) {
            ("", _) => {}
            ("quit" | "exit" | "q", _) => return Ok(false),
            ("help" | "?", _) => line(COMMANDS)?,
            ("moves", _) => line(legal())?,
            ("board", _) => self.show()?,
            ("fen", "") => line(format_args!("{position:#}"))?,
            ("fen", fen) => match read_position(self.game.game().variant(), Some(fen)) {
                Ok(start) => self.set_up(start, lines)?,
                Err(error) => line(format_args!("That is no position: {}.", explain(&error.into()).1))?,
            },
            ("hint", _) => {
                let outlook = self.ask_judge(|judge| judge.best(self.game.game().line()))?;
                let hint = position.written(*outlook.line.first().context("the game is not over")?);
                let outlook = outlook.in_words();
                line(format_args!("Try {hint}. By {}, your outlook is then: {outlook}.", self.judge.in_words()))?;
            }
            ("undo", _) if self.game.undo() => {}
            ("undo", _) => line("There is no move of yours to take back.")?,
            ("resign", _) => self.game.resign(),
            ("draw", _) if self.ask_judge(|judge| judge.advises_draw(self.game.game(), !self.game.person()))? => {
                self.game.agree_draw()
            }
            ("draw", _) => line(format_args!("{} declines, and plays on.", self.opponent.label))?,
            ("save", path) => {
                let output = Output::named_or((!path.is_empty()).then(|| Path::new(path)), "game.pdn", &self.inputs);
                let saved = output.map_err(Into::into).and_then(|output| self.save(&output));
                saved.or_else(|error| line(format_args!("{error:#}")))?
            }
            _ => match position.read_move(typed) {
                Ok(played) => self.game.play(played),
                Err(error @ MoveError::Ambiguous(_)) => {
                    line(format_args!("That is ambiguous: {error}. Type the whole path."))?
                }
                Err(_) => line(format_args!("That is not a legal move. The legal moves are: {}", legal()))?,
            },
        }
        Ok(true)
    }

    /// Adds the game to a file, so that no earlier one is lost.
    fn save(&self, output: &Output) -> Result<()> {
        let path = output.append(format!("{}\n", self.game.pdn(&self.opponent.label, self.seed)).as_bytes())?;
        line(format_args!("Added the game to {}.", path.display()))
    }
}
