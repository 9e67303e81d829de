//! Training, its checkpoints, and the engine's view of what it made.
#![allow(clippy::unwrap_used)]

use blondie_draughts::{Position, Variant};
use blondie_engine::{Contestant, Engine, Kernel, Pairing, Player, Random};
use blondie_policy::{Archive, CheckpointError, Settings, Training, evaluate};

fn fixed(name: &str) -> Contestant {
    Contestant::built_in(name, Variant::english()).unwrap()
}

fn games(count: u64) -> Vec<Vec<blondie_draughts::Move>> {
    let mut engine = Engine::new(Kernel::best());
    let play = |seed| engine.play(&Pairing::new(Variant::english(), 25, fixed("heuristic"), fixed("heuristic"), seed));
    (0..count).map(play).map(|record| Position::start(Variant::english()).decode(&record.moves).unwrap()).collect()
}

fn archive<'a>(games: impl IntoIterator<Item = &'a Vec<blondie_draughts::Move>>) -> Archive {
    let mut archive = Archive::default();
    games.into_iter().for_each(|moves| archive.add(Position::start(Variant::english()), moves));
    archive
}

fn settings(changes: &[(&str, &str)]) -> Settings {
    let mut settings = Settings::default();
    let small = [("network.filters", "1"), ("network.highways", "2")];
    small.iter().chain(changes).for_each(|(key, value)| settings.set(key, value).unwrap());
    settings
}

#[test]
fn duplicates_are_dropped_and_the_split_is_by_game_in_any_order() {
    let games = games(300);
    let once = archive(&games);
    let twice = archive(games.iter().rev().chain(&games));
    assert_eq!((twice.games, twice.duplicates, twice.fingerprint()), (once.games, 300, once.fingerprint()));
    assert!((15..45).contains(&once.games[1]));
    let whole = |moves| archive([moves]);
    assert!(games.iter().map(whole).all(|one| one.training.is_empty() != one.held_out.is_empty()));
    assert_eq!(games.iter().map(|moves| whole(moves).held_out.len()).sum::<usize>(), once.held_out.len());
}

#[test]
fn it_learns_and_the_engine_plays_the_hop_that_the_trainer_ranks_first() {
    let games = games(600);
    let archive = archive(&games);
    for inputs in ["pieces", "signed"] {
        let mut training =
            Training::new(&settings(&[("train.steps", "400"), ("network.inputs", inputs)]), &archive).unwrap();
        let top = |training: &Training<'_>| {
            evaluate(&training.genome(), &archive.held_out, None).unwrap().with_choice.shares()[0]
        };
        let before = top(&training);
        while training.progress() < 1.0 {
            training.step(training.progress());
        }
        assert!(top(&training) > before + 0.05, "{} from {before}", top(&training));

        let mut engine = Engine::new(Kernel::best());
        let policy = Contestant::new(Player::Policy(Default::default()), Some(training.genome())).unwrap();
        let mut own = Archive::default();
        let mut ties = Random::new(1, 0, "test", 0);
        for moves in &games[..20] {
            for position in Position::start(Variant::english()).along(moves).take(moves.len()) {
                own.add(position, engine.choose(&policy, &position, &mut ties).as_slice());
            }
        }
        let agreement = evaluate(&training.genome(), &own.training, Some(&own.training)).unwrap();
        assert!(agreement.masked.positions > 600 && agreement.masked.shares()[0] > 0.997, "{agreement:?}");
        assert_eq!(agreement.unseen.unwrap().positions, 0);
    }
}

#[test]
fn a_checkpoint_goes_on_to_the_same_weights_and_refuses_what_is_not_its_own() {
    let games = games(8);
    let own = archive(&games);
    let other = archive(&games[1..]);
    let mut training = Training::new(&settings(&[]), &own).unwrap();
    let mut bytes = Vec::new();
    (0..5).for_each(|_| training.step(0.0));
    training.save(&mut bytes).unwrap();
    let resume = |changes, archive, bytes: &[u8]| Training::new(&settings(changes), archive).unwrap().resume(bytes);
    let mut resumed = resume(&[("train.steps", "7")], &own, &bytes).unwrap();
    (0..5).for_each(|_| [&mut training, &mut resumed].into_iter().for_each(|one| one.step(0.5)));
    assert_eq!((resumed.steps(), resumed.genome()), (10, training.genome()));

    assert!(matches!(resume(&[], &other, &bytes), Err(CheckpointError::Archive)));
    let changed = resume(&[("train.keep", "0.5")], &own, &bytes);
    assert!(matches!(changed, Err(CheckpointError::Settings(key, _)) if key == "train.keep"));
    assert!(matches!(resume(&[], &own, &bytes[..bytes.len() - 1]), Err(CheckpointError::Damaged)));
    bytes[5000] ^= 1;
    assert!(matches!(resume(&[], &own, &bytes), Err(CheckpointError::Damaged)));
}

#[test]
fn the_authors_sizes_are_57_million_weights_and_the_manual_lists_every_key() {
    assert_eq!(Settings::preset("author").unwrap().architecture().unwrap().weight_count(), 57_636_560);
    let manual = include_str!("../../../docs/policy.md");
    for (key, _) in Settings::default().entries() {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}
