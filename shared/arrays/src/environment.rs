//! Many games that go on at once, a ply at a time. One that ends starts again.

use blondie_draughts::{DrawRules, Game, Position, Variant, VariantName, with_variant};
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

/// Games of any variant. Each slice has the entries of each game in turn.
pub trait Environment: Send + Sync {
    /// How many games, squares and actions there are.
    fn shape(&self) -> [usize; 3];

    /// Fills in the boards, and sets `legal`, which comes as zeros, to 1 for each legal action.
    fn observe(&self, boards: &mut [u8], legal: &mut [u8]);

    /// Plays an action in each game, or none at all if one is illegal. It gives the rewards of the sides that have moved,
    /// and 1 for each game that has ended.
    fn step(&mut self, actions: &[i64]) -> Result<(Vec<f32>, Vec<u8>), IllegalAction>;

    /// A legal action for each game, drawn at random.
    fn sample(&mut self) -> Vec<i64>;

    /// The moves of a game so far, as people write them, if there is one at that place.
    fn moves(&self, game: usize) -> Option<Vec<String>>;

    /// All that has happened to it since it was made.
    fn state(&self) -> State;

    /// Takes on the state of an environment that was made with the same arguments. It says whether the state is a valid one.
    fn restore(&mut self, state: &State) -> bool;
}

/// How far the random numbers have been read, and each game's moves as their places among the legal ones.
pub type State = (u128, Vec<Vec<usize>>);

/// So many games under tournament rules. Each begins with `random_plies` that the `seed` draws.
pub fn environment(variant: VariantName, count: usize, seed: u64, random_plies: u32) -> Box<dyn Environment> {
    with_variant!(variant, V => {
        let mut random = Random::new(seed, 0, "environment", 0);
        let tables = (0..count).map(|_| Table::<V>::new(random_plies, &mut random)).collect();
        Box::new(Games { tables, random, random_plies })
    })
}

/// A game that is not over, with the actions of its legal moves.
struct Table<V> {
    game: Game<V>,
    actions: Vec<u16>,
}

impl<V: Variant> Table<V> {
    fn at_the_start() -> Self {
        Self { game: Game::new(DrawRules::tournament(1000)), actions: Vec::new() }
    }

    fn new(random_plies: u32, random: &mut Random) -> Self {
        let mut table = Self::at_the_start();
        while table.game.plies() < random_plies && table.game.ending().is_none() {
            table.game.play(random.below(table.game.legal().len()));
        }
        if table.game.ending().is_some() {
            return Self::new(random_plies, random);
        }
        table.game.position().actions(table.game.legal(), &mut table.actions);
        table
    }

    /// The game with these moves, if they are legal and do not end it.
    fn after(moves: &[usize]) -> Option<Self> {
        let mut table = Self::at_the_start();
        for &index in moves {
            (index < table.game.legal().len()).then(|| table.game.play(index))?;
            table.game.ending().is_none().then_some(())?;
        }
        table.game.position().actions(table.game.legal(), &mut table.actions);
        Some(table)
    }

    fn moves(&self) -> Vec<usize> {
        let mut again = Self::at_the_start().game;
        let replay = |next: &Position<V>| {
            let index = again.legal().iter().position(|&legal| again.position().after(legal) == *next)?;
            again.play(index);
            Some(index)
        };
        self.game.line()[1..].iter().map_while(replay).collect()
    }
}

struct Games<V> {
    tables: Vec<Table<V>>,
    random: Random,
    random_plies: u32,
}

impl<V: Variant> Environment for Games<V> {
    fn shape(&self) -> [usize; 3] {
        [self.tables.len(), V::SQUARES as usize, Position::<V>::ACTIONS]
    }

    fn observe(&self, boards: &mut [u8], legal: &mut [u8]) {
        let mut cells = Vec::with_capacity(boards.len());
        for (table, legal) in self.tables.iter().zip(legal.chunks_mut(Position::<V>::ACTIONS)) {
            table.game.position().append_cells(&mut cells);
            table.actions.iter().for_each(|&action| legal[usize::from(action)] = 1);
        }
        boards.iter_mut().zip(cells).for_each(|(byte, cell)| *byte = cell as u8);
    }

    fn step(&mut self, actions: &[i64]) -> Result<(Vec<f32>, Vec<u8>), IllegalAction> {
        let find = |(game, (table, &action)): (usize, (&Table<V>, &i64))| {
            let illegal = || IllegalAction {
                game,
                action,
                fen: format!("{:#}", table.game.position()),
                legal: table.actions.clone(),
            };
            table.actions.iter().position(|&legal| i64::from(legal) == action).ok_or_else(illegal)
        };
        let indices: Vec<usize> = self.tables.iter().zip(actions).enumerate().map(find).collect::<Result<_, _>>()?;
        let play = |(table, index): (&mut Table<V>, usize)| {
            table.game.play(index);
            let ending = table.game.ending();
            match ending {
                Some(_) => *table = Table::new(self.random_plies, &mut self.random),
                None => table.game.position().actions(table.game.legal(), &mut table.actions),
            }
            (f32::from(ending.is_some_and(|ending| ending.is_loss())), u8::from(ending.is_some()))
        };
        Ok(self.tables.iter_mut().zip(indices).map(play).unzip())
    }

    fn sample(&mut self) -> Vec<i64> {
        self.tables.iter().map(|table| table.actions[self.random.below(table.actions.len())].into()).collect()
    }

    fn state(&self) -> State {
        (self.random.place(), self.tables.iter().map(Table::moves).collect())
    }

    fn restore(&mut self, (place, games): &State) -> bool {
        let tables: Option<Vec<_>> = games.iter().map(|moves| Table::after(moves)).collect();
        let Some(tables) = tables.filter(|tables| tables.len() == self.tables.len()) else { return false };
        self.tables = tables;
        self.random.seek(*place);
        true
    }

    fn moves(&self, game: usize) -> Option<Vec<String>> {
        self.tables
            .get(game)?
            .game
            .line()
            .windows(2)
            .map(|step| Some(step[0].written(step[0].move_to(&step[1])?)))
            .collect()
    }
}
