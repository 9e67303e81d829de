//! Many games that go on at once, a ply at a time. One that ends starts again.

use blondie_draughts::{DrawRules, Game, Position, Variant};
use blondie_engine::Random;

/// An action that is not legal in its game.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the action {action} is illegal in game {game}, at {fen}; the legal ones are {legal:?}")]
pub struct IllegalAction {
    game: usize,
    action: i64,
    fen: String,
    legal: Vec<u16>,
}

/// Why some games cannot take the place of others.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ResetError {
    #[error("position {0} is of another variant than the games")]
    Variant(usize),
    #[error("position {0} is that of a game that is over")]
    Over(usize),
}

/// A game as its first position, and its moves as their places among the legal ones.
type SavedGame = (String, Vec<usize>);

/// How far the random numbers have been read, the open games, and those that the latest step has ended.
pub type State = (u128, Vec<SavedGame>, Vec<(usize, SavedGame)>);

fn rules() -> DrawRules {
    DrawRules::tournament(1000)
}

fn moves_of(game: &Game) -> Vec<usize> {
    let index =
        |[before, after]: &[Position; 2]| before.legal_moves().iter().position(|&own| before.after(own) == *after);
    game.line().array_windows().map_while(index).collect()
}

/// The game with these moves, if they are legal and only the last may end it.
fn replay(start: Position, moves: &[usize]) -> Option<Game> {
    let mut game = Game::from_position(rules(), start);
    for &index in moves {
        (game.ending().is_none() && index < game.legal().len()).then(|| game.play(index))?;
    }
    Some(game)
}

fn save(game: &Game) -> SavedGame {
    (format!("{:#}", game.line()[0]), moves_of(game))
}

/// How often random plies are drawn, to find some that do not end the game.
const TRIES: usize = 100;

/// A game that is not over, with the actions of its legal moves.
struct OpenGame {
    game: Game,
    actions: Vec<u16>,
}

impl OpenGame {
    /// `None` if the game is over.
    fn of(game: Game) -> Option<Self> {
        let mut actions = Vec::new();
        game.position().actions(game.legal(), &mut actions);
        game.ending().is_none().then_some(Self { game, actions })
    }

    /// Where games seldom last so many plies, it has fewer.
    fn new(variant: Variant, random_plies: u32, random: &mut Random) -> Self {
        let try_one = |_| {
            let mut game = Game::new(variant, rules());
            while game.plies() < random_plies && game.ending().is_none() {
                game.play(random.below(game.legal().len()));
            }
            Self::of(game)
        };
        let found = (0..TRIES).find_map(try_one);
        found.unwrap_or_else(|| Self::new(variant, random_plies / 2, random))
    }
}

/// Many games of one variant. Each slice has the entries of each game in turn.
pub struct Environment {
    variant: Variant,
    open: Vec<OpenGame>,
    /// The games that the latest step has ended, each with its place.
    finished: Vec<(usize, Game)>,
    random: Random,
    random_plies: u32,
}

impl Environment {
    /// So many games under tournament rules. Each begins with `random_plies` that the `seed` draws.
    pub fn new(variant: Variant, count: usize, seed: u64, random_plies: u32) -> Self {
        let mut random = Random::new(seed, 0, "environment", 0);
        let open = (0..count).map(|_| OpenGame::new(variant, random_plies, &mut random)).collect();
        Self { variant, open, finished: Vec::new(), random, random_plies }
    }

    /// How many games, squares and actions there are.
    pub fn shape(&self) -> [usize; 3] {
        [self.open.len(), self.variant.board.squares as usize, self.variant.board.actions()]
    }

    /// Fills in the boards, and sets `legal`, which comes as zeros, to 1 for each legal action.
    pub fn observe(&self, boards: &mut [u8], legal: &mut [u8]) {
        let mut cells = Vec::with_capacity(boards.len());
        for (own, legal) in self.open.iter().zip(legal.chunks_mut(self.variant.board.actions())) {
            own.game.position().append_cells(&mut cells);
            own.actions.iter().for_each(|&action| legal[usize::from(action)] = 1);
        }
        boards.iter_mut().zip(cells).for_each(|(byte, cell)| *byte = cell as u8);
    }

    /// Plays an action in each game, or none at all if one is illegal. The result is the reward of each side that has moved,
    /// and 1 for each game that has ended.
    pub fn step(&mut self, actions: &[i64]) -> Result<(Vec<f32>, Vec<u8>), IllegalAction> {
        let find = |(game, (own, &action)): (usize, (&OpenGame, &i64))| {
            let fen = || format!("{:#}", own.game.position());
            let illegal = || IllegalAction { game, action, fen: fen(), legal: own.actions.clone() };
            own.actions.iter().position(|&legal| i64::from(legal) == action).ok_or_else(illegal)
        };
        let indices: Vec<usize> = self.open.iter().zip(actions).enumerate().map(find).collect::<Result<_, _>>()?;
        self.finished.clear();
        let play = |(place, (own, index)): (usize, (&mut OpenGame, usize))| {
            let mover = own.game.position().turn();
            own.game.play(index);
            let ending = own.game.ending();
            let reward = own.game.winner().map_or(0.0, |winner| if winner == mover { 1.0 } else { -1.0 });
            match ending {
                Some(_) => {
                    let next = OpenGame::new(self.variant, self.random_plies, &mut self.random);
                    self.finished.push((place, std::mem::replace(own, next).game));
                }
                None => own.game.position().actions(own.game.legal(), &mut own.actions),
            }
            (reward, u8::from(ending.is_some()))
        };
        Ok(self.open.iter_mut().zip(indices).enumerate().map(play).unzip())
    }

    /// A legal action for each game, drawn at random.
    pub fn sample(&mut self) -> Vec<i64> {
        self.open.iter().map(|own| own.actions[self.random.below(own.actions.len())].into()).collect()
    }

    /// Has the games at some places go on from the `given` ones, or else begin again. After an error, no game has changed.
    pub fn reset(&mut self, places: &[usize], given: Option<&[Game]>) -> Result<(), ResetError> {
        let adopt = |(number, game): (usize, &Game)| match game.variant() == self.variant {
            true => replay(game.line()[0], &moves_of(game)).and_then(OpenGame::of).ok_or(ResetError::Over(number)),
            false => Err(ResetError::Variant(number)),
        };
        let games: Vec<OpenGame> = match given {
            Some(given) => given.iter().enumerate().map(adopt).collect::<Result<_, _>>()?,
            None => places.iter().map(|_| OpenGame::new(self.variant, self.random_plies, &mut self.random)).collect(),
        };
        places.iter().zip(games).for_each(|(&place, game)| self.open[place] = game);
        Ok(())
    }

    /// All that has happened since the environment was made.
    pub fn state(&self) -> State {
        let finished = self.finished.iter().map(|(place, game)| (*place, save(game)));
        (self.random.place(), self.open.iter().map(|own| save(&own.game)).collect(), finished.collect())
    }

    /// Takes on the state of an environment that was made with the same arguments, unless the state is not a valid one.
    pub fn restore(&mut self, (random_place, open, finished): &State) -> Option<()> {
        let game = |(fen, moves): &SavedGame| replay(Position::from_fen(self.variant, fen).ok()?, moves);
        let open: Vec<_> = open.iter().map(|saved| OpenGame::of(game(saved)?)).collect::<Option<_>>()?;
        let finished = finished.iter().map(|(place, saved)| Some((*place, game(saved)?))).collect::<Option<_>>()?;
        (open.len() == self.open.len()).then(|| {
            (self.open, self.finished) = (open, finished);
            self.random.seek(*random_place);
        })
    }

    /// The variant of the games.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The game that goes on at a place.
    pub fn game(&self, place: usize) -> &Game {
        &self.open[place].game
    }

    /// The games that the latest step has ended, each with its place.
    pub fn finished(&self) -> &[(usize, Game)] {
        &self.finished
    }
}
