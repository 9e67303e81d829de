//! Searches that take turns on one thread, with a model that judges for all of them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use blondie_draughts::{Ballots, GameRecord, Variant};
use blondie_engine::{Architecture, Contestant, Engine, Genome, Model, ModelFailed, Pairing, WeightFile};

use crate::support::{engine, english, player};

/// The pieces times the weights of their squares. It fails once it has had so many calls.
struct Sum {
    most_calls: usize,
    /// What a call costs beside its boards.
    pause: Duration,
    calls: AtomicUsize,
    boards: AtomicUsize,
}

fn sum(most_calls: usize) -> Sum {
    Sum { most_calls, pause: Duration::ZERO, calls: 0.into(), boards: 0.into() }
}

impl Model for Sum {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        if self.calls.fetch_add(1, Relaxed) == self.most_calls {
            return Err(ModelFailed);
        }
        std::thread::sleep(self.pause);
        self.boards.fetch_add(values.len(), Relaxed);
        for (board, value) in boards.chunks(32).zip(values) {
            *value = board.iter().zip(genome.weights()).map(|(&cell, weight)| f32::from(cell) * weight).sum();
        }
        Ok(())
    }
}

/// One judge as a model and as a linear network. The weights are the same from both sides of the board, so it does
/// not matter whose view a leaf is judged from.
fn twins(seed: usize, options: &str) -> [Contestant; 2] {
    let weights: Vec<f32> =
        (0..32).map(|place: usize| 1.0 + (place.min(31 - place) * seed % 7) as f32 / 16.0).collect();
    let model = Genome::new(&Architecture::of_model(Variant::english(), "sum", 32).unwrap(), 2.0, &weights);
    let linear = Genome::new(&Architecture::linear(Variant::english()), 2.0, &[&weights[..], &[0.0]].concat());
    [model, linear].map(|genome| Contestant::new(format!("network,{options}").parse().unwrap(), genome.ok()).unwrap())
}

fn pairings(kind: usize, options: &str) -> Vec<Pairing> {
    let material = player("material,nodes=50", Variant::english());
    let pairing = |(number, opening)| {
        let second = if number % 3 == 0 { material.clone() } else { twins(2, options)[kind].clone() };
        Pairing::new(Variant::english(), 40, twins(1, options)[kind].clone(), second, 7).with_opening(opening)
    };
    Ballots::TwoMove.openings().into_iter().enumerate().map(pairing).collect()
}

fn together(engines: &mut [Engine], options: &str, model: &Sum) -> Result<Option<Vec<GameRecord>>, ModelFailed> {
    Engine::play_together(engines, &pairings(0, options), model, &AtomicBool::new(false))
}

#[test]
fn games_in_lanes_are_those_of_the_engines_own_network_and_share_the_calls() {
    let mut engines = [(); 16].map(|()| engine());
    for options in ["depth=1", "depth=3,captures", "depth=4"] {
        assert_eq!(together(&mut engines, options, &sum(10)), Err(ModelFailed));
        let model = sum(usize::MAX);
        let records = together(&mut engines, options, &model).unwrap().unwrap();
        assert_eq!(records, Vec::from_iter(pairings(1, options).iter().map(|pairing| engines[0].play(pairing))));
        assert!(model.boards.into_inner() > 4 * model.calls.into_inner(), "{options}");
    }
}

#[test]
fn a_model_analyses_as_the_network_does_and_is_stored_by_its_name() {
    let [model, linear] = twins(3, "depth=5,captures");
    let position = english("B:W18,22,25,K26:B10,11,K4");
    let mut engine = engine();
    let analysis = engine.analyse_by(Some(&sum(usize::MAX)), &model, &position, &AtomicBool::new(false));
    assert_eq!(analysis, Ok(engine.analyse(&linear, &position)));

    let file = WeightFile::new(model.genome().unwrap().clone(), model.player().search().unwrap(), String::new());
    let read = WeightFile::from_bytes(&file.to_bytes()).unwrap();
    assert_eq!((read.contestant().model(), &read), (Some("sum"), &file));
    assert_eq!(Genome::from_bytes(file.genome.as_bytes().into()), Ok(file.genome));
}

#[test]
fn one_game_alone_gives_its_model_whole_subtrees() {
    for options in ["depth=4", "depth=6", "depth=4,captures"] {
        let model = Sum { pause: Duration::from_micros(200), ..sum(usize::MAX) };
        let [own, native] = [0, 1].map(|kind| pairings(kind, options).swap_remove(1));
        let records = Engine::play_together(&mut [engine()], &[own], &model, &AtomicBool::new(false));
        assert_eq!(records, Ok(Some(vec![engine().play(&native)])));
        assert!(model.boards.into_inner() > 64 * model.calls.into_inner(), "{options}");
    }
}
