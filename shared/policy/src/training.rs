//! Learning to predict the hops of an archive's games, with a teacher's lessons among them.

use std::time::Instant;

use blondie_engine::{Decision, Genome, Random, WeightFile};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::accuracy::TRAINING_SAMPLE;
use crate::learner::{Learner, Update};
use crate::loss::Lesson;
use crate::network::Objective;
use crate::teacher::Teacher;
use crate::{Archive, Schedule, Settings, SettingsError, loss};

/// The most held-out hops that a point of the curve is taken from.
const SAMPLE: usize = 4096;

/// The teacher's share in the output of the network that plays. The games' row alone fits their own positions too closely.
const BLEND: f32 = 0.4;

/// The points of a whole training's curve.
const POINTS: f64 = 50.0;

/// How training stood after some steps. The figures are over the hops that the network learns from, with top-1 among the legal ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Steps so far.
    pub step: u64,
    /// The mean loss and the top-1 accuracy of the games' hops in the batches since the point before.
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
    teacher: Option<Teacher>,
    /// The hops to learn from, and those for the curve.
    examples: [Vec<Decision>; 2],
    /// An epoch, and the order of its examples.
    order: (u64, Vec<u32>),
    /// Sums over the steps since the latest point, and their count.
    recent: ([f64; 2], u32),
}

impl<'a> Training<'a> {
    /// A random network.
    pub fn new(settings: &Settings, archive: &'a Archive) -> Result<Self, SettingsError> {
        let architecture = settings.architecture()?;
        let mut learner = Learner::new(&architecture).expect("it is a policy");
        learner.network.initialise(&mut learner.weights, settings.seed);
        let teacher = (settings.teacher.share > 0.0).then(|| Teacher::new(&settings.teacher, settings.seed, archive));
        // A network that scores only the legal hops can learn nothing from a forced one.
        let teaches = |decision: &Decision| learner.network.scores_every_hop() || decision.legal.count_ones() > 1;
        let examples = [&archive.training, &archive.held_out]
            .map(|examples| Vec::from_iter(examples.iter().map(|example| example.decision).filter(teaches)));
        if examples[0].is_empty() {
            return Err(SettingsError::NoChoice);
        }
        let (settings, order) = (settings.clone(), (u64::MAX, Vec::new()));
        let (curve, recent, seconds, set_aside) = Default::default();
        Ok(Self { settings, archive, learner, curve, seconds, set_aside, teacher, examples, order, recent })
    }

    /// Steps so far.
    pub fn steps(&self) -> u64 {
        self.learner.steps
    }

    /// The steps so far, as a share of `train.steps`.
    pub fn progress(&self) -> f64 {
        self.steps() as f64 / self.settings.train.steps as f64
    }

    /// Sets aside the time that has passed since the work `began`, and the time that the evaluation at the end will take.
    pub fn set_time_aside(&mut self, began: Instant) {
        let trial = Instant::now();
        let judged = self.judge_sample(SAMPLE / 8).len().max(1);
        let moves = self.archive.held_out.len() + self.archive.training.len().min(TRAINING_SAMPLE);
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
    fn example(&mut self, index: u64) -> Decision {
        let count = self.examples[0].len() as u64;
        if self.order.0 != index / count {
            self.order = (index / count, (0..count as u32).collect());
            Random::new(self.settings.seed, index / count, "epoch", 0).shuffle(&mut self.order.1);
        }
        self.examples[0][self.order.1[(index % count) as usize] as usize]
    }

    /// Learns from the next batch. The rate falls in a line as `progress` goes from 0 to 1.
    pub fn step(&mut self, progress: f64) {
        let train = self.settings.train.clone();
        let steps = self.steps();
        let taught = (train.batch as f64 * self.settings.teacher.share) as usize;
        let played = train.batch - taught;
        let mut batch = Vec::from_iter((steps * played as u64..).take(played).map(|index| self.example(index).into()));
        batch.extend(self.teacher.iter_mut().flat_map(|teacher| teacher.lessons(steps, taught)));
        let warmth = ((steps + 1) as f64 / (train.warm_up + 1) as f64).min(1.0);
        let rate = warmth * (train.rate + (train.final_rate - train.rate) * progress.min(1.0));
        let [rate, l2, decay, beta2, keep, masked] =
            [rate, train.l2, train.decay, train.beta2, train.keep, train.masked].map(|value| value as f32);
        let objective = Objective { keep, masked, temperature: 1.0, draws: [self.settings.seed, steps] };
        let figures = self.learner.step(&batch, objective, Update { rate, l2, decay, beta2 });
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
        let held_out = &self.examples[1];
        let sample = Vec::from_iter(held_out.iter().copied().step_by(held_out.len().div_ceil(size).max(1)));
        self.learner.judge(&sample, |decision, logits| {
            let loss = Lesson::from(*decision).loss(logits, self.settings.train.masked as f32, 0.0, &mut [0.0; _]);
            [f64::from(loss), f64::from(loss::rank(logits, decision.legal, decision.hop) == 0)]
        })
    }

    /// The network as it is now.
    pub fn genome(&self) -> Genome {
        self.learner.genome(if self.teacher.is_some() { BLEND } else { 0.0 })
    }
}
