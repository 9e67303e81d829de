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

/// How far the random numbers have been read, and each game's moves as their places among the legal ones.
pub type State = (u128, Vec<Vec<usize>>);

/// How often random plies are drawn, to find some that do not end the game.
const TRIES: usize = 100;

/// A game that is not over, with the actions of its legal moves.
struct OpenGame {
    game: Game,
    actions: Vec<u16>,
}

impl OpenGame {
    fn at_the_start(variant: Variant) -> Self {
        Self { game: Game::new(variant, DrawRules::tournament(1000)), actions: Vec::new() }
    }

    /// Where games seldom last so many plies, it has fewer.
    fn new(variant: Variant, random_plies: u32, random: &mut Random) -> Self {
        for _ in 0..TRIES {
            let mut own = Self::at_the_start(variant);
            while own.game.plies() < random_plies && own.game.ending().is_none() {
                own.game.play(random.below(own.game.legal().len()));
            }
            if own.game.ending().is_none() {
                own.game.position().actions(own.game.legal(), &mut own.actions);
                return own;
            }
        }
        Self::new(variant, random_plies / 2, random)
    }

    /// The game with these moves, if they are legal and do not end it.
    fn after(variant: Variant, moves: &[usize]) -> Option<Self> {
        let mut own = Self::at_the_start(variant);
        for &index in moves {
            (index < own.game.legal().len()).then(|| own.game.play(index))?;
            own.game.ending().is_none().then_some(())?;
        }
        own.game.position().actions(own.game.legal(), &mut own.actions);
        Some(own)
    }

    fn moves(&self) -> Vec<usize> {
        let index =
            |[before, after]: &[Position; 2]| before.legal_moves().iter().position(|&own| before.after(own) == *after);
        self.game.line().array_windows().map_while(index).collect()
    }
}

/// Many games of one variant. Each slice has the entries of each game in turn.
pub struct Environment {
    variant: Variant,
    open: Vec<OpenGame>,
    random: Random,
    random_plies: u32,
}

impl Environment {
    /// So many games under tournament rules. Each begins with `random_plies` that the `seed` draws.
    pub fn new(variant: Variant, count: usize, seed: u64, random_plies: u32) -> Self {
        let mut random = Random::new(seed, 0, "environment", 0);
        let open = (0..count).map(|_| OpenGame::new(variant, random_plies, &mut random)).collect();
        Self { variant, open, random, random_plies }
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
        let play = |(own, index): (&mut OpenGame, usize)| {
            let mover = own.game.position().turn();
            own.game.play(index);
            let ending = own.game.ending();
            let reward = own.game.winner().map_or(0.0, |winner| if winner == mover { 1.0 } else { -1.0 });
            match ending {
                Some(_) => *own = OpenGame::new(self.variant, self.random_plies, &mut self.random),
                None => own.game.position().actions(own.game.legal(), &mut own.actions),
            }
            (reward, u8::from(ending.is_some()))
        };
        Ok(self.open.iter_mut().zip(indices).map(play).unzip())
    }

    /// A legal action for each game, drawn at random.
    pub fn sample(&mut self) -> Vec<i64> {
        self.open.iter().map(|own| own.actions[self.random.below(own.actions.len())].into()).collect()
    }

    /// All that has happened since the environment was made.
    pub fn state(&self) -> State {
        (self.random.place(), self.open.iter().map(OpenGame::moves).collect())
    }

    /// Takes on the state of an environment that was made with the same arguments, and says whether the state is a valid one.
    pub fn restore(&mut self, (place, games): &State) -> bool {
        let open: Option<Vec<_>> = games.iter().map(|moves| OpenGame::after(self.variant, moves)).collect();
        let Some(open) = open.filter(|open| open.len() == self.open.len()) else { return false };
        self.open = open;
        self.random.seek(*place);
        true
    }

    /// The moves of a game so far, as people write them, if there is one at that place.
    pub fn moves(&self, game: usize) -> Option<Vec<String>> {
        Some(self.open.get(game)?.game.written_moves())
    }
}
