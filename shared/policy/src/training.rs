//! Learning to predict the hops of an archive's games.

use std::time::Instant;

use blondie_engine::{Genome, Random, WeightFile};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::accuracy::judge_all;
use crate::learner::{Learner, StepSettings};
use crate::{Archive, Example, Schedule, Settings, SettingsError, loss};

/// The most held-out hops that a point of the curve is taken from.
const SAMPLE: usize = 4096;

/// The points of a whole training's curve.
const POINTS: f64 = 50.0;

/// How training stood after some steps. The figures are over all hops, with top-1 among the legal ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Steps so far.
    pub step: u64,
    /// The mean loss and the top-1 accuracy of the batches since the point before.
    pub training: [f64; 2],
    /// The loss and the accuracy on a sample of the held-out games, if there are any.
    pub held_out: Option<[f64; 2]>,
}

/// A network in training, with all that a checkpoint holds.
pub struct Training<'a> {
    pub(crate) settings: Settings,
    pub(crate) archive: &'a Archive,
    pub(crate) learner: Learner,
    /// The points so far.
    pub curve: Vec<Point>,
    /// The time that the steps so far have taken.
    pub seconds: f64,
    /// The time that goes into other work: reading the games, the curve so far, and the evaluation at the end.
    pub(crate) set_aside: f64,
    /// An epoch, and the order of its examples.
    order: (u64, Vec<u32>),
    /// Sums over the steps since the latest point, and their count.
    recent: ([f64; 2], u32),
}

impl<'a> Training<'a> {
    /// A random network. The archive must have games to learn from.
    pub fn new(settings: &Settings, archive: &'a Archive) -> Result<Self, SettingsError> {
        let architecture = settings.architecture()?;
        let mut learner = Learner::new(&architecture, vec![0.0; architecture.weight_count()]).expect("it is a policy");
        learner.initialise(settings.seed);
        let (curve, recent) = Default::default();
        let order = (u64::MAX, Vec::new());
        Ok(Self { settings: settings.clone(), archive, learner, curve, seconds: 0.0, set_aside: 0.0, order, recent })
    }

    /// Steps so far.
    pub fn steps(&self) -> u64 {
        self.learner.steps
    }

    /// The steps so far, as a share of `train.steps`.
    pub fn progress(&self) -> f64 {
        self.steps() as f64 / self.settings.train.steps as f64
    }

    /// Sets aside the time that has passed since the work `began`, and the time that judging all held-out moves will take.
    pub fn set_time_aside(&mut self, began: Instant) {
        let trial = Instant::now();
        let judged = self.judge_sample(SAMPLE / 8).len().max(1);
        let moves = self.archive.held_out.iter().filter(|example| example.is_first).count();
        self.set_aside = began.elapsed().as_secs_f64() + trial.elapsed().as_secs_f64() * moves as f64 / judged as f64;
    }

    /// Trains until the schedule ends. After each step `show` gets the progress, from 0 to 1. The caller saves at the end.
    pub fn run<E>(
        &mut self,
        mut schedule: Schedule<'_>,
        save: impl Fn(&Self) -> Result<(), E>,
        mut show: impl FnMut(&Self, f64),
    ) -> Result<(), E> {
        let mut progress = schedule.progress(self.progress(), self.seconds, self.set_aside);
        while schedule.goes_on(progress) {
            let began = Instant::now();
            self.step(progress);
            self.seconds += began.elapsed().as_secs_f64();
            let points = (POINTS * progress).floor();
            progress = schedule.progress(self.progress(), self.seconds, self.set_aside);
            if (POINTS * progress).floor() > points {
                let began = Instant::now();
                self.measure();
                self.set_aside += began.elapsed().as_secs_f64();
            }
            schedule.save_if_due(|| save(self))?;
            show(self, progress);
        }
        Ok(())
    }

    /// The network as it is now, with how it was trained. `credit` says where the games are from.
    pub fn weight_file(&self, credit: Option<&str>) -> WeightFile {
        let games = self.archive.fingerprint();
        let origin = json!({ "credit": credit, "games": games, "steps": self.steps(), "settings": self.settings });
        WeightFile::new(self.genome(), WeightFile::champion().search, origin.to_string())
    }

    /// Each epoch goes through all the examples, in an order of its own.
    fn example(&mut self, index: u64) -> &'a Example {
        let examples = &self.archive.training;
        let count = self.archive.training.len() as u64;
        if self.order.0 != index / count {
            self.order = (index / count, (0..count as u32).collect());
            Random::new(self.settings.seed, index / count, "epoch", 0).shuffle(&mut self.order.1);
        }
        &examples[self.order.1[(index % count) as usize] as usize]
    }

    /// Learns from the next batch. The rate falls in a line as `progress` goes from 0 to 1.
    pub fn step(&mut self, progress: f64) {
        let train = self.settings.train.clone();
        let seed = self.settings.seed;
        let first = self.steps() * train.batch as u64;
        let batch: Vec<_> = (first..).take(train.batch).map(|index| (self.example(index).decision, 1.0)).collect();
        let rate = (train.rate + (train.final_rate - train.rate) * progress.min(1.0)) as f32;
        let [l2, keep, masked] = [train.l2, train.keep, train.masked].map(|value| value as f32);
        let figures = self.learner.step(&batch, StepSettings { rate, l2, keep, masked, temperature: 1.0, seed });
        self.recent = ([0, 1].map(|part| self.recent.0[part] + f64::from(figures[part])), self.recent.1 + 1);
    }

    /// Adds a point to the curve, if there has been a step since the latest.
    fn measure(&mut self) {
        let (sums, steps @ 1..) = std::mem::take(&mut self.recent) else { return };
        // A short training would otherwise spend most of its time here.
        let figures = self.judge_sample(SAMPLE.min(steps as usize * self.settings.train.batch.div_ceil(2)));
        let mean = |part: usize| figures.iter().map(|figures| figures[part]).sum::<f64>() / figures.len() as f64;
        let held_out = (!figures.is_empty()).then(|| [0, 1].map(mean));
        self.curve.push(Point { step: self.steps(), training: sums.map(|sum| sum / f64::from(steps)), held_out });
    }

    /// The loss of each of up to so many held-out hops, and whether the network's first guess is right.
    fn judge_sample(&self, size: usize) -> Vec<[f64; 2]> {
        let held_out = &self.archive.held_out;
        let sample: Vec<&Example> = held_out.iter().step_by(held_out.len().div_ceil(size).max(1)).collect();
        judge_all(&self.learner.layout, &self.learner.weights, &sample, |Example { decision, .. }, logits| {
            let loss = loss::loss(logits, decision, self.settings.train.masked as f32, 0.0, &mut [0.0; _]);
            [f64::from(loss), f64::from(loss::rank(logits, decision.legal, decision.hop) == 0)]
        })
    }

    /// The network as it is now.
    pub fn genome(&self) -> Genome {
        self.learner.genome()
    }
}
