//! The recursion: fail-soft negamax, which searches promising lines further than others.

use blondie_draughts::rules::Goal;
use blondie_draughts::{Color, Family, Move, Position};
use blondie_endgame::{Tables, Value};

use super::budget::Budget;
use super::endings;
use super::history::{History, NO_FAVOURITES};
use super::line::{LAST_PLY, Line};
use super::score::{MAN, MOST_JUDGED, Scale, Score, WIN, Window, seen_earlier};
use super::selective::{self, Prospects};
use super::table::{Entry, Table};
use crate::evaluation::Judge;
use crate::search::score_without_move;
use crate::spec::{LeftOut, Technique};

/// Up to this depth, a position that is far above beta is not searched.
const FUTILE_DEPTH: i32 = 4;
const FUTILITY_MARGIN: Score = MAN / 4;
/// What the futility margin grows by when the opponent threatens a capture.
const THREAT_MARGIN: Score = MAN;
/// The margin of a threat for a network that was trained on this search's scores, and so has learnt what a threat costs.
const TRAINED_THREAT_MARGIN: Score = MAN / 4;

/// Above [`FUTILE_DEPTH`], a search that is this much shallower stands for the full one.
const PROBCUT_PLIES: i32 = 4;
const PROBCUT_MARGIN: Score = MAN / 3;

/// What can stand for the search of a quiet position.
enum Pruning {
    None,
    Score(Score),
    /// A search of this depth, if its score is so far above beta.
    Probcut {
        depth: i32,
        margin: Score,
    },
}

/// One thread's search.
pub(super) struct Tree<'a, J> {
    pub judge: &'a mut J,
    pub scale: Scale,
    pub table: &'a Table,
    pub endgame: Option<&'a Tables>,
    pub history: &'a mut History,
    pub line: Line,
    pub budget: Budget<'a>,
    pub left_out: LeftOut,
    pub is_selective: bool,
    /// The move lists of the line, one after another.
    pub stack: Vec<Move>,
    pub evaluations: u64,
}

/// How many plies less a quiet move gets, by its place in the order.
#[inline(always)]
fn reduction(depth: i32, place: usize) -> i32 {
    if depth < 2 || place < 2 {
        0
    } else {
        1 + i32::from(depth >= 4 && place >= 4) + i32::from(depth >= 8 && place >= 6)
    }
}

impl<J: Judge> Tree<'_, J> {
    #[inline(always)]
    pub fn uses(&self, technique: Technique) -> bool {
        self.left_out.keeps(technique)
    }

    /// The score of a move that has this `place` in the order, and leads to a search of `depth`. All but the first are
    /// expected to fail, so they are first tried `reduced` and with a narrow window.
    #[inline(always)]
    pub fn score_move<F: Family>(
        &mut self,
        ply: usize,
        played: Move,
        place: usize,
        depth: i32,
        reduced: i32,
        window: Window,
    ) -> Score {
        self.line.play::<F>(ply, played);
        self.judge.expect(&self.line.position::<F>(ply + 1));
        if depth > 0 || J::CACHED {
            self.table.prefetch(self.line.key(ply + 1));
        }
        let trial = if place > 0 && self.uses(Technique::NarrowWindows) { Window::above(window.alpha) } else { window };
        let mut score = -self.node::<F>(ply + 1, depth - reduced, trial.for_opponent());
        if reduced > 0 && score > window.alpha {
            score = -self.node::<F>(ply + 1, depth, trial.for_opponent());
        }
        if (trial.beta..window.beta).contains(&score) {
            score = -self.node::<F>(ply + 1, depth, window.for_opponent());
        }
        score
    }

    /// The score for the side to move: exact inside the window, and a bound outside it. It means nothing once the budget
    /// is spent. From a `depth` of 0 down, only captures are played out.
    fn node<F: Family>(&mut self, ply: usize, depth: i32, mut window: Window) -> Score {
        self.budget.count_node();
        let position = &self.line.position::<F>(ply);
        let can_capture = position.can_capture();
        if !can_capture && !position.can_step() {
            return score_without_move(position, ply, WIN);
        }
        if self.line.is_drawn(ply) || self.budget.is_spent {
            return 0;
        }
        if let Some(score) = self.endgame.and_then(|tables| self.solved(tables, ply)) {
            return score;
        }
        let mut known = Entry::default();
        if self.uses(Technique::Table) && (depth > 0 || (J::CACHED && !can_capture)) {
            known = self.table.get(self.line.key(ply)).unwrap_or_default();
            if let Some(score) = self.settled(known, ply, depth, window) {
                return score;
            }
        }
        if ply == LAST_PLY {
            return self.evaluate::<F>(ply, &mut known);
        }
        let mut if_stopped = -WIN;
        if !can_capture {
            if depth <= 0 {
                return self.leaf::<F>(ply, known);
            }
            if let Some(score) = self.prune::<F>(ply, depth, window, &mut known) {
                return score;
            }
        } else if !position.movement().captures.compulsory && depth <= 0 && position.can_step() {
            // A side that need not capture may let the position be judged as it stands.
            if_stopped = self.evaluate::<F>(ply, &mut known);
            if if_stopped >= window.beta {
                return if_stopped;
            }
            window.alpha = window.alpha.max(if_stopped);
        }
        let (score, best) = self.search_moves::<F>(ply, depth, window, &known);
        let score = if position.movement().captures.compulsory { score } else { score.max(if_stopped) };
        if depth > 0 && !self.budget.is_spent {
            let entry = Entry {
                score: seen_earlier(score, -(ply as i32)),
                at_least: score > window.alpha,
                at_most: score < window.beta,
                depth,
                route: best.map_or(known.route, Move::route),
                ..known
            };
            self.table.put(self.line.key(ply), entry);
        }
        score
    }

    /// The endgame tables' score, if the position is in them.
    fn solved(&mut self, tables: &Tables, ply: usize) -> Option<Score> {
        let position = self.line.position(ply);
        let counts = self.line.countdown(ply);
        Some(match tables.value_in_game(&position, counts, 0, &mut || self.budget.count_node())? {
            Value::Win(plies) => WIN - ply as Score - plies as Score,
            Value::Draw => 0,
            Value::Loss(plies) => ply as Score + plies as Score - WIN,
        })
    }

    /// The table's score, if it decides the node. Near a draw by counting it may be that of a line that is now too long.
    #[inline(always)]
    fn settled(&self, known: Entry, ply: usize, depth: i32, window: Window) -> Option<Score> {
        let score = seen_earlier(known.score, ply as i32);
        let decides = (known.at_least & (score >= window.beta)) | (known.at_most & (score <= window.alpha));
        let length = if known.score.abs() > MOST_JUDGED { WIN - known.score.abs() } else { known.depth + 1 };
        (decides && known.depth >= depth && self.line.plies_left(ply) >= length as u32).then_some(score)
    }

    #[inline(always)]
    fn leaf<F: Family>(&mut self, ply: usize, mut known: Entry) -> Score {
        let is_new = known.evaluation.is_none();
        let score = self.evaluate::<F>(ply, &mut known);
        if is_new && J::CACHED {
            self.table.put(self.line.key(ply), known);
        }
        score
    }

    #[inline(always)]
    fn evaluate<F: Family>(&mut self, ply: usize, known: &mut Entry) -> Score {
        if let Some(evaluation) = known.evaluation {
            return evaluation;
        }
        let position = self.line.position::<F>(ply);
        let ending = self.ending_bonus(&position);
        self.evaluations += u64::from(ending.is_none());
        let for_white = match ending {
            Some(score) => score,
            None => self.scale.score(self.line.judged::<F>(self.judge, ply)),
        };
        *known.evaluation.insert(if position.turn() == Color::White { for_white } else { -for_white })
    }

    /// The score for White that stands in for the judge's, in an ending that the judge has not learnt to win.
    #[inline(always)]
    pub fn ending_bonus<F: Family>(&self, position: &Position<F>) -> Option<Score> {
        let needs_help = J::TRAINED_UNIT.is_none() && self.uses(Technique::Endings);
        if needs_help { endings::score(self.line.variant, position) } else { None }
    }

    /// A score beyond the window, for a quiet position that would almost surely get there.
    #[inline(always)]
    fn prune<F: Family>(&mut self, ply: usize, depth: i32, window: Window, known: &mut Entry) -> Option<Score> {
        if !window.is_narrow() || window.beta.abs() > MOST_JUDGED - MAN || self.line.plies_left(ply) <= depth as u32 + 1
        {
            return None;
        }
        // Under another goal, only a trained network's lead is a safe one.
        if J::TRAINED_UNIT.is_none() && self.line.position::<F>(ply).movement().goal != Goal::LastMove {
            return None;
        }
        let evaluation = self.evaluate::<F>(ply, known);
        let pruning = match self.is_selective {
            true => self.prune_selectively::<F>(ply, depth, window, evaluation),
            false => self.prune_safely::<F>(ply, depth, window, evaluation),
        };
        match pruning {
            Pruning::Score(score) => Some(score),
            Pruning::Probcut { depth, margin } if self.uses(Technique::Probcut) => {
                let raised = window.beta + margin;
                let (score, _) = self.search_moves::<F>(ply, depth, Window::above(raised - 1), known);
                (score >= raised).then(|| if score > MOST_JUDGED { score } else { score - margin })
            }
            Pruning::Probcut { .. } | Pruning::None => None,
        }
    }

    #[inline(always)]
    fn prune_safely<F: Family>(&self, ply: usize, depth: i32, window: Window, evaluation: Score) -> Pruning {
        if depth <= FUTILE_DEPTH {
            let of_threat = if J::TRAINED_UNIT.is_some() { TRAINED_THREAT_MARGIN } else { THREAT_MARGIN };
            let least = evaluation
                - depth * FUTILITY_MARGIN
                - Score::from(self.line.position::<F>(ply).is_threatened()) * of_threat;
            if least >= window.beta && self.uses(Technique::Futility) { Pruning::Score(least) } else { Pruning::None }
        } else if evaluation >= window.beta {
            Pruning::Probcut { depth: depth - PROBCUT_PLIES, margin: PROBCUT_MARGIN }
        } else {
            Pruning::None
        }
    }

    #[inline(always)]
    fn prune_selectively<F: Family>(&self, ply: usize, depth: i32, window: Window, evaluation: Score) -> Pruning {
        if self.uses(Technique::Futility) {
            if depth <= selective::RAZOR_DEPTH && evaluation + selective::RAZOR_MARGIN * (1 + depth) <= window.alpha {
                return Pruning::Score(evaluation + selective::RAZOR_MARGIN);
            }
            let of_threat = || Score::from(self.line.position::<F>(ply).is_threatened()) * selective::THREAT_MARGIN;
            let least = (depth <= selective::FUTILE_DEPTH)
                .then(|| evaluation - depth * selective::FUTILITY_MARGIN - of_threat());
            if let Some(least) = least.filter(|&least| least >= window.beta) {
                return Pruning::Score(least);
            }
        }
        if depth < selective::PROBCUT_DEPTH || evaluation < window.beta + selective::PROBCUT_MARGINS[0] {
            return Pruning::None;
        }
        Pruning::Probcut { depth: depth - 2 - 3 * depth / 16, margin: selective::PROBCUT_MARGINS[1] }
    }

    /// The best score of the legal moves, and the move if that is above alpha. The one that is `known` goes first.
    #[inline(always)]
    fn search_moves<F: Family>(
        &mut self,
        ply: usize,
        depth: i32,
        mut window: Window,
        known: &Entry,
    ) -> (Score, Option<Move>) {
        let position = self.line.position::<F>(ply);
        let first = self.stack.len();
        let is_compulsory = position.movement().captures.compulsory;
        match is_compulsory || depth > 0 {
            true => position.append_legal_moves(&mut self.stack),
            false => position.append_captures(&mut self.stack),
        }
        let count = self.stack.len() - first;
        let has_captures = self.stack[first].is_capture();
        let are_captures = has_captures && (is_compulsory || self.stack[first + count - 1].is_capture());
        let reduces = !are_captures && self.uses(Technique::Reductions);
        let prospects = (self.is_selective && reduces).then(|| Prospects::new(&position, window, known.evaluation));
        let favourites =
            if self.is_selective { self.history.favourites(ply, self.line.played(ply)) } else { NO_FAVOURITES };
        // In the selective search, a forced move costs no depth.
        let deeper = depth - i32::from(!self.is_selective || count > 1 || depth <= 0);

        let mut best_score = -WIN;
        let mut best = None;
        for place in 0..count {
            let untried = &mut self.stack[first + place..];
            match untried
                .iter()
                .take(if place == 0 { count } else { 0 })
                .position(|played| played.route() == known.route)
            {
                Some(found) => untried.swap(0, found),
                None if untried.len() == 1 => {}
                None => self.history.bring_forward(&position, untried, has_captures, favourites),
            }
            let played = untried[0];
            let reduced = match prospects {
                _ if !reduces || place == 0 || !is_compulsory && played.is_capture() => 0,
                None => reduction(depth, place),
                Some(prospects) => {
                    let offers = position.after(played).can_capture();
                    if !offers && best_score > -MOST_JUDGED && prospects.drops(depth, place) {
                        continue;
                    }
                    prospects.reduction(depth, place, offers)
                }
            };
            let score = self.score_move::<F>(ply, played, place, deeper, reduced, window);
            best_score = best_score.max(score);
            if score > window.alpha {
                (window.alpha, best) = (score, Some(played));
            }
            if score >= window.beta || self.budget.is_spent {
                if !are_captures && !self.budget.is_spent && self.uses(Technique::History) {
                    self.history.note_favourite(ply, self.line.played(ply), played);
                    self.history.note_cut_off(position.turn(), &self.stack[first..=first + place], depth);
                }
                break;
            }
        }
        self.stack.truncate(first);
        (best_score, best)
    }
}
