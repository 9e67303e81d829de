//! Both presets for the 840 generations of the 2001 paper: the size of the history, and the engine's accuracy on the
//! weights that they end with.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod support;

use blondie_draughts::{English, Position};
use blondie_engine::{Genome, Kernel, Random, Table, plain};
use support::site::Site;

/// The largest gap between the engine and the plain network, over positions of random games. It is taken before the
/// output's tanh, which can only shrink it.
fn worst_error(genome: &Genome) -> f64 {
    let (network, mut table) = (plain::Network::new(genome), Table::new(Kernel::best()));
    let (mut position, mut random, mut worst) = (Position::<English>::start(), Random::new(1, 0, "test", 0), 0f64);
    for _ in 0..5000 {
        worst = worst
            .max((table.value(genome, &position, position.turn()) - network.value(&position, position.turn())).abs());
        let legal = position.legal_moves();
        position = if legal.is_empty() { Position::start() } else { position.after(legal[random.below(legal.len())]) };
    }
    worst
}

#[test]
fn the_history_is_small_and_the_engine_accurate_after_840_generations() {
    for (site, preset) in Site::both().zip(["blondie-1999", "blondie-2001"]) {
        site.run(&format!("evolve {preset} --generations 840")).succeeds();
        assert!(site.megabytes() <= 100.0);

        let champions = site.rows("SELECT genome FROM champions WHERE generation % 40 = 0");
        assert_eq!(champions.len(), 21);
        let genomes = champions.iter().map(|row| {
            let digits = row["genome"].as_str().unwrap().as_bytes().chunks(2);
            Genome::from_bytes(
                digits.map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap()).collect(),
            )
            .unwrap()
        });
        let worst = genomes.map(|genome| worst_error(&genome)).fold(0.0, f64::max);
        println!("{preset}: {:.0} MB, and the worst error is {worst:.5}", site.megabytes());
        assert!(worst < 0.01);
    }
}
