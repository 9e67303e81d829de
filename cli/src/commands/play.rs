//! `blondie play`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use blondie_coordinator::Location;
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Counting, Game, Move, MoveError, Outcome, Position, Variant, VariantName, with_variant};
use blondie_engine::{Companion, Kernel};
use blondie_evolution::Entrant;

use crate::output::{board, line};
use crate::{player, text};

const COMMANDS: &str = "Type a move, such as 11-15, 11 15 or 9x27, or one of these:
  moves        the legal moves          hint     the built-in champion's move for you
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
  blondie play champion,depth=10 --second
  blondie play material,depth=2 --variant international", player::HELP))]
pub struct Arguments {
    /// Your opponent
    #[arg(default_value = "champion")]
    player: String,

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
    #[arg(long)]
    variant: Option<VariantName>,

    /// Write the game to this file when it ends, or when you leave
    #[arg(long, value_name = "FILE.pdn")]
    pdn: Option<PathBuf>,

    /// The longest that your opponent thinks about a move
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    seconds: u64,

    /// Seeds the players that break ties at random [default: the time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let (variant, opponent) = player::own(&arguments.player, arguments.variant, &location).await?;
    with_variant!(variant, V => Sitting::<V>::new(&arguments, opponent)?.play(arguments.pdn.as_deref()))
}

struct Sitting<V> {
    opponent: Entrant,
    companion: Companion,
    side: Color,
    game: Game<V>,
    moves: Vec<Move>,
    /// How the game has ended by a word and not on the board: with what result, and in what words.
    agreed: Option<(Outcome, &'static str)>,
}

impl<V: Variant> Sitting<V> {
    fn new(arguments: &Arguments, opponent: Entrant) -> Result<Self> {
        let start = arguments.fen.as_deref().map_or(Ok(Position::<V>::start()), str::parse).context("--fen")?;
        let side = match &arguments.colour {
            Some(colour) if colour.eq_ignore_ascii_case("white") => Color::White,
            Some(_) => Color::Black,
            None if arguments.second => !start.turn(),
            None => start.turn(),
        };
        let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        let companion = Companion::new(
            Kernel::from_env()?,
            arguments.seed.unwrap_or_else(now),
            Duration::from_secs(arguments.seconds),
        );
        Ok(Self { opponent, companion, side, game: Companion::game(start), moves: Vec::new(), agreed: None })
    }

    fn result(&self) -> Option<(Outcome, &'static str)> {
        self.agreed.or_else(|| {
            let ending = self.game.ending()?;
            Some((
                if ending.is_draw() { Outcome::Draw } else { Outcome::won_by::<V>(!self.game.position().turn()) },
                ending.words(),
            ))
        })
    }

    fn show(&self) -> Result<()> {
        Ok(line(format_args!("\n{}\n", board::draw(self.game.position(), self.side, self.moves.last().copied())))?)
    }

    fn make(&mut self, played: Move) {
        self.game.play_move(played);
        self.moves.push(played);
    }

    fn play(mut self, pdn: Option<&Path>) -> Result<()> {
        line(format_args!(
            "You are {} against {}. Type a move, such as {}, or `help`.",
            self.side,
            self.opponent.label,
            if V::SIDE == 8 { "11-15" } else { "32-28" }
        ))?;
        let (mut lines, mut shown) = (text::lines(std::io::stdin()), None);
        while self.result().is_none() {
            let position = *self.game.position();
            if position.turn() != self.side {
                self.reply()?;
                continue;
            } else if shown.replace(position) != Some(position) {
                self.show()?;
            }
            write!(std::io::stdout(), "{}> ", if position.must_capture() { "You must capture" } else { "Your move" })?;
            std::io::stdout().flush()?;
            match lines.next().transpose()? {
                Some(typed) if self.obey(typed.trim())? => {}
                _ => break,
            }
        }
        if let Some((outcome, words)) = self.result() {
            self.show()?;
            let verdict = match outcome {
                Outcome::Draw => "The game is drawn".into(),
                _ if outcome == Outcome::won_by::<V>(self.side) => "You win".into(),
                _ => format!("{} wins", self.opponent.label),
            };
            line(format_args!("{verdict}: {words}."))?;
        } else {
            line("")?;
        }
        pdn.map_or(Ok(()), |path| self.save(path))
    }

    fn reply(&mut self) -> Result<()> {
        let (position, Entrant { label, contestant }) = (*self.game.position(), &self.opponent);
        let played = self.companion.reply(contestant, self.game.line()).context("the game is not over")?.played;
        line(format_args!("{label} plays {}", position.written(played)))?;
        let guess = |(guess, chance): (Move, f64)| format!("{} {:.0}%", position.written(guess), 100.0 * chance);
        let guesses: Vec<String> = self.companion.guesses(contestant, &position).into_iter().map(guess).collect();
        if !guesses.is_empty() {
            line(format_args!("  its best guesses: {}", guesses.join(", ")))?;
        }
        self.make(played);
        Ok(())
    }

    /// Acts on a line, and says whether to go on.
    fn obey(&mut self, typed: &str) -> Result<bool> {
        let (position, (word, rest)) = (*self.game.position(), typed.split_once(' ').unwrap_or((typed, "")));
        let legal = || position.written_moves(Counting::Merged).join(" ");
        match (&*word.to_ascii_lowercase(), rest.trim()) {
            ("", _) => {}
            ("quit" | "exit" | "q", _) => return Ok(false),
            ("help" | "?", _) => line(COMMANDS)?,
            ("moves", _) => line(legal())?,
            ("board", _) => self.show()?,
            ("fen", "") => line(position)?,
            ("fen", fen) => match fen.parse() {
                Ok(start) => (self.game, self.moves) = (Companion::game(start), Vec::new()),
                Err(error) => line(format_args!("That is no position: {error}."))?,
            },
            ("hint", _) => {
                let hint = self.companion.hint(self.game.line()).context("the game is not over")?;
                line(format_args!("Try {}.", position.written(hint.played)))?;
            }
            ("undo", _) if self.moves.len() < 2 => line("There is no move of yours to take back.")?,
            ("undo", _) => {
                let moves = std::mem::take(&mut self.moves);
                self.game = Companion::game(self.game.line()[0]);
                moves[..moves.len() - 2].iter().for_each(|&played| self.make(played));
            }
            ("resign", _) => self.agreed = Some((Outcome::won_by::<V>(!self.side), "you resigned")),
            ("draw", _) if self.companion.accepts_draw(&self.game, !self.side) => {
                self.agreed = Some((Outcome::Draw, "by agreement"))
            }
            ("draw", _) => line(format_args!("{} declines, and plays on.", self.opponent.label))?,
            ("save", path) => self
                .save(Path::new(if path.is_empty() { "game.pdn" } else { path }))
                .or_else(|error| line(format_args!("{error:#}")))?,
            _ => match position.read_move(typed) {
                Ok(played) => self.make(played),
                Err(error @ MoveError::Ambiguous(_)) => {
                    line(format_args!("That is ambiguous: {error}. Type the whole path."))?
                }
                Err(_) => line(format_args!("That is not a legal move. The legal moves are: {}", legal()))?,
            },
        }
        Ok(true)
    }

    /// Adds the game to a file, so that no earlier one is lost.
    fn save(&self, path: &Path) -> Result<()> {
        let mut players = ["You", &self.opponent.label];
        players.rotate_left(usize::from(self.side != V::FIRST));
        let game = PdnGame::new(self.game.line()[0], self.moves.clone(), self.result().map(|(outcome, _)| outcome));
        let game = game.with_tag("Event", "Friendly game").with_players(players[0], players[1]);
        let file = std::fs::File::options().create(true).append(true).open(path);
        file.and_then(|mut file| writeln!(file, "{game}"))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(line(format_args!("Added the game to {}.", path.display()))?)
    }
}
