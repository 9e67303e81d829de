//! The search for strength. It deepens until a limit of nodes or time, and knows the game so far and its draw rules.
//!
//! Within a limit of nodes and on one thread, its moves depend on nothing but the judge and the game's searches so far.

mod budget;
mod deepening;
mod endings;
mod history;
mod line;
mod pace;
mod score;
mod selective;
mod solved;
mod table;
mod tree;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use blondie_draughts::{Countdown, DrawRules, Move};
use blondie_endgame::Tables;
use cpu_time::ThreadTime;

use crate::evaluation::OwnJudge;
use crate::search::{Choice, MoveValue, Turn};
use crate::spec::{Clock, SearchSettings, Technique};
use budget::Budget;
use deepening::Best;
use history::History;
use line::Line;
use pace::Pace;
use score::Scale;
use solved::RootValue;
use table::Table;
use tree::Tree;

/// Is told of each finished depth: the best move, and the line that starts with it.
pub(crate) type Listener<'a> = Option<&'a mut dyn FnMut(Choice, &[Move])>;

/// Within so many plies of a draw by counting, a move may keep the draw only because the count ends the game.
const LAST_PLIES: u32 = 8;
/// The most nodes that go into finding a sounder move there, and again into checking it.
const SOUNDER_MOVE_NODES: u32 = 4000;

/// What one search is asked.
#[derive(Clone, Copy)]
struct Root<'a> {
    turn: Turn<'a>,
    counts: Countdown,
    settings: SearchSettings,
    clock: Option<Clock>,
}

/// One player's search, with what it keeps between the moves of a game.
pub(crate) struct TournamentSearch {
    table: Table,
    history: History,
    endgame: Option<Arc<Tables>>,
    /// The judge's scale, once the judge has been asked.
    scale: Option<Scale>,
    /// Whether there has been a search since the latest [`Self::forget`].
    has_searched: bool,
    /// Whether the latest search was in a game that had gone on after a draw by counting.
    was_played_on: bool,
    pub draw_rules: DrawRules,
    /// A player takes any return to one of the game's positions for a draw, since it could do no better the first time. A
    /// reviewer knows that the game's players could.
    pub is_reviewing: bool,
    /// What is left of the player's clock, unless the game has just begun.
    pub clock: Option<Clock>,
    /// Positions handed to a judge so far.
    pub evaluations: u64,
    /// The CPU time of the further threads so far.
    pub helper_time: Duration,
}

impl TournamentSearch {
    pub fn new() -> Self {
        Self {
            table: Table::default(),
            history: History::new(),
            endgame: None,
            scale: None,
            has_searched: false,
            was_played_on: false,
            draw_rules: DrawRules::threefold(u32::MAX),
            is_reviewing: false,
            clock: None,
            evaluations: 0,
            helper_time: Duration::ZERO,
        }
    }

    /// Drops all that earlier searches have found. Required whenever the judge changes, and between stored games.
    pub fn forget(&mut self) {
        if std::mem::take(&mut self.has_searched) {
            self.table.forget();
            self.history.forget();
            self.scale = None;
        }
    }

    pub fn has_tables(&self) -> bool {
        self.endgame.is_some()
    }

    /// Switches to these endgame tables, and forgets what was found with others.
    pub fn use_tables(&mut self, tables: Option<Arc<Tables>>) {
        if tables.as_ref().map(Arc::as_ptr) != self.endgame.as_ref().map(Arc::as_ptr) {
            self.forget();
            self.endgame = tables;
        }
    }

    /// Gets the memory for these settings, so that no move's time goes into that.
    pub fn prepare(&mut self, settings: SearchSettings) {
        self.table.fit(settings);
    }

    /// The best of the turn's moves. [`Self::prepare`] has to come first.
    pub fn choose<J: OwnJudge>(
        &mut self,
        judge: &mut J,
        settings: SearchSettings,
        turn: Turn<'_>,
        mut listener: Listener<'_>,
    ) -> Choice {
        let began = Instant::now();
        let clock = self.clock.or(settings.clock());
        let running = Countdown::unless_run_out(self.draw_rules, turn.line);
        // The table's draws are those of the other counts.
        if std::mem::replace(&mut self.was_played_on, running.is_none()) != running.is_none() {
            self.forget();
        }
        let counts = running.unwrap_or_else(|| Countdown::afresh(self.draw_rules, turn.line));
        let root = Root { turn, counts, settings, clock };
        let mut choice = self.search(judge, root, &mut listener);
        // The games of runs and matches have no listener, and those do end by the counts.
        if let Some(listener) = listener
            && let Some(sounder) = self.sounder_move(judge, root, choice)
        {
            choice.played = sounder;
            listener(choice, &[sounder]);
        }
        self.clock = clock.zip(settings.clock()).map(|(left, full)| left.after(began.elapsed(), full));
        choice
    }

    /// Just before a count runs out, a move that gives a piece away draws like any other. This is the best move for a game
    /// that goes on, if it is not the `choice` and also keeps the draw.
    fn sounder_move<J: OwnJudge>(&mut self, judge: &mut J, root: Root<'_>, choice: Choice) -> Option<Move> {
        let draw = MoveValue::Value(0.0);
        if root.counts.plies_left() > LAST_PLIES || root.turn.moves.len() == 1 || choice.search?.1 != draw {
            return None;
        }
        let root = Root { settings: root.settings.within_nodes(SOUNDER_MOVE_NODES), clock: None, ..root };
        let afresh = Countdown::afresh(self.draw_rules, root.turn.line);
        let mut search_alone = |root: Root<'_>| {
            self.forget();
            self.search(judge, root, &mut None)
        };
        let sounder = search_alone(Root { counts: afresh, ..root }).played;
        let (_, value) = search_alone(Root { turn: Turn { moves: &[sounder], ..root.turn }, ..root }).search?;
        (sounder != choice.played && value == draw).then_some(sounder)
    }

    fn search<J: OwnJudge>(&mut self, judge: &mut J, root: Root<'_>, listener: &mut Listener<'_>) -> Choice {
        let Root { turn: Turn { line: game, moves, stop }, counts, settings, clock } = root;
        let nodes = settings.nodes().map(|nodes| nodes.div_ceil(settings.threads()).into());
        let is_paced = settings.left_out.keeps(Technique::Pacing);
        let by_clock = clock.map(if is_paced { Clock::limit } else { Clock::share });
        let mut budget = Budget::new(nodes, by_clock.into_iter().chain(settings.move_time()).min(), stop);
        budget.pace = clock.filter(|_| is_paced).map(|clock| Pace::new(clock.share()));
        let position = root.turn.position();
        let drawing = match self.endgame.as_ref().and_then(|tables| solved::verdict(tables, position, counts, moves)) {
            Some(RootValue::Play(choice, replies)) => {
                listener.iter_mut().for_each(|listener| listener(choice, &[&[choice.played], &replies[..]].concat()));
                return choice;
            }
            Some(RootValue::Draw(moves)) => Some(moves),
            None => None,
        };
        let moves = drawing.as_deref().unwrap_or(moves);
        let is_drawn = drawing.is_some();

        let seen = |played: &Move| played.seen_by(position.turn(), position.board());
        let scale = *self.scale.get_or_insert_with(|| Scale::of(judge, position.variant()));
        let choice = |best: Best, nodes| Choice {
            played: seen(&best.played),
            search: Some((best.depth as u32, if is_drawn { MoveValue::Value(0.0) } else { scale.value(best.score) })),
            nodes,
            without_bonus: None,
        };
        let shown_choice = |tree: &mut Tree<'_, J>, best: Best, nodes| Choice {
            without_bonus: tree.score_without_bonus(best).filter(|_| !is_drawn).map(|score| scale.value(score)),
            ..choice(best, nodes)
        };
        self.has_searched = true;
        self.table.next_search();
        let mut line = Line::new(game, counts);
        if self.is_reviewing {
            line.forget_single_occurrences();
        }
        let mut tree = Tree {
            judge,
            scale,
            table: &self.table,
            endgame: self.endgame.as_deref().filter(|_| !is_drawn),
            history: &mut self.history,
            line,
            budget,
            left_out: settings.left_out,
            is_selective: settings.is_selective(),
            stack: Vec::with_capacity(256),
            evaluations: 0,
        };
        let report = |tree: &mut Tree<'_, J>, best: Best| {
            if let Some(listener) = listener {
                let line: Vec<Move> = tree.expected_line(best.played).iter().map(seen).collect();
                let nodes = tree.budget.nodes;
                listener(shown_choice(tree, best, nodes), &line);
            }
        };
        let (best, helpers) = deepen_together(&mut tree, moves.iter().map(seen).collect(), settings, report);

        self.evaluations += tree.evaluations;
        self.helper_time += helpers.iter().map(|(_, cpu)| cpu).sum::<Duration>();
        let nodes = tree.budget.nodes + helpers.iter().map(|(nodes, _)| nodes).sum::<u64>();
        if listener.is_some() { shown_choice(&mut tree, best, nodes) } else { choice(best, nodes) }
    }
}

/// Further threads search the same position, at other depths. They help only by what they leave in the table.
/// Beside the best move, the result has each such thread's nodes and CPU time.
fn deepen_together<'a, J: OwnJudge>(
    tree: &mut Tree<'a, J>,
    mut moves: Vec<Move>,
    settings: SearchSettings,
    mut report: impl FnMut(&mut Tree<'a, J>, Best),
) -> (Best, Vec<(u64, Duration)>) {
    let last_depth = settings.depth() as i32;
    let finished = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        let start = |number: u32| {
            let mut judge = tree.judge.clone();
            let mut history = tree.history.clone();
            let mut moves = moves.clone();
            let line = tree.line.clone();
            let Tree { scale, table, endgame, left_out, is_selective, .. } = *tree;
            scope.spawn(move || {
                let began = ThreadTime::now();
                let budget = Budget::new(None, None, finished);
                let judge = &mut judge;
                let history = &mut history;
                let mut helper = Tree {
                    judge,
                    scale,
                    table,
                    endgame,
                    history,
                    line,
                    budget,
                    left_out,
                    is_selective,
                    stack: Vec::new(),
                    evaluations: 0,
                };
                helper.deepen(&mut moves, (1 + number as i32 % 2..=last_depth).step_by(2), &mut |_, _| {});
                (helper.budget.nodes, began.elapsed())
            })
        };
        let helpers: Vec<_> = (1..settings.threads()).map(start).collect();
        let best = tree.deepen(&mut moves, (1..=last_depth).step_by(1), &mut report);
        finished.store(true, Ordering::Relaxed);
        (best, helpers.into_iter().filter_map(|helper| helper.join().ok()).collect())
    })
}
