//! Training, its checkpoints, and the engine's view of what it made.
#![allow(clippy::unwrap_used)]

use blondie_draughts::{Position, Variant};
use blondie_engine::{Contestant, Engine, Kernel, Pairing, Player, Random};
use blondie_policy::{Archive, Checkpoint, CheckpointError, Settings, SettingsError, Split, Training, evaluate};

fn fixed(name: &str) -> Contestant {
    Contestant::built_in(name, Variant::english()).unwrap()
}

fn games(count: u64) -> Vec<Vec<blondie_draughts::Move>> {
    let mut engine = Engine::new(Kernel::best());
    let play = |seed| engine.play(&Pairing::new(Variant::english(), 25, fixed("heuristic"), fixed("heuristic"), seed));
    (0..count).map(play).map(|record| Position::start(Variant::english()).decode(&record.moves).unwrap()).collect()
}

fn archive<'a>(games: impl IntoIterator<Item = &'a Vec<blondie_draughts::Move>>) -> Archive {
    split_archive(games, Split::default())
}

fn split_archive<'a>(games: impl IntoIterator<Item = &'a Vec<blondie_draughts::Move>>, split: Split) -> Archive {
    let mut archive = Archive::new(split);
    games.into_iter().for_each(|moves| archive.add(Position::start(Variant::english()), moves));
    archive
}

type Changes<'a> = &'a [(&'a str, &'a str)];

const INCEPTION: Changes<'_> = &[("network.filters", "1"), ("network.highways", "2")];
const AFTERSTATE: Changes<'_> = &[("network.hidden", "64,16,8"), ("train.batch", "128")];

fn typed(changes: Changes<'_>, earlier: Option<&Settings>) -> Result<Settings, SettingsError> {
    Settings::new("default", &Vec::from_iter(changes.iter().map(|&(key, text)| (key, text.into()))), earlier)
}

fn settings(network: Changes<'_>, changes: Changes<'_>) -> Settings {
    typed(&[network, changes].concat(), None).unwrap()
}

#[test]
fn each_split_holds_out_other_games_and_a_validation_never_has_them() {
    let games = games(300);
    let boards = |examples: &[blondie_policy::Example]| Vec::from_iter(examples.iter().map(|example| example.decision));
    let tenths = Vec::from_iter((0..10).map(|split| split_archive(&games, Split { split, validation: false })));
    assert_eq!(tenths.iter().map(|tenth| tenth.games[1]).sum::<u32>(), 300);
    let validation = split_archive(&games, Split { split: 9, validation: true });
    assert_eq!(boards(&validation.sealed), boards(&tenths[9].held_out));
    assert_eq!(boards(&validation.held_out), boards(&tenths[0].held_out));
    assert_eq!(validation.games[0] + validation.games[1], tenths[9].games[0]);
}

#[test]
fn an_inception_networks_key_or_checkpoint_chooses_that_network() {
    let inception = Settings::new("inception", &[], None).unwrap();
    assert_eq!(inception.architecture().unwrap().weight_count(), 658_944);
    assert_eq!(typed(&[("network.filters", "4")], None).unwrap(), inception);
    assert_eq!(typed(&[], Some(&inception)).unwrap(), inception);
    assert_eq!(typed(&[], Some(&Settings::default())).unwrap(), Settings::default());
    assert!(matches!(typed(&[AFTERSTATE, INCEPTION].concat(), None), Err(SettingsError::Kind(_))));

    let mut lacking = serde_json::to_value(&inception).unwrap();
    for (section, keys) in
        [("", &["teacher", "data"][..]), ("/network", &["hidden"]), ("/train", &["warm_up", "decay", "beta2"])]
    {
        keys.iter()
            .for_each(|key| _ = lacking.pointer_mut(section).unwrap().as_object_mut().unwrap().remove(*key).unwrap());
    }
    assert_eq!(serde_json::from_value::<Settings>(lacking).unwrap(), inception);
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
    let signed = [INCEPTION, &[("network.inputs", "signed")]].concat();
    for network in [INCEPTION, &signed, AFTERSTATE] {
        let mut training = Training::new(&settings(network, &[("train.steps", "400")]), &archive).unwrap();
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
    for network in [INCEPTION, AFTERSTATE] {
        let often = [("teacher.reuse", "1")];
        let mut training = Training::new(&settings(network, &often), &own).unwrap();
        let mut bytes = Vec::new();
        (0..80).for_each(|_| training.step(0.0));
        training.save(&mut bytes).unwrap();
        let resume = |changes: Changes<'_>, archive, bytes: &[u8]| {
            Training::new(&settings(network, &[&often, changes].concat()), archive)
                .unwrap()
                .resume(Checkpoint::open(bytes)?)
        };
        let mut resumed = resume(&[("train.steps", "7")], &own, &bytes).unwrap();
        (0..80).for_each(|_| [&mut training, &mut resumed].into_iter().for_each(|one| one.step(0.5)));
        assert_eq!((resumed.steps(), resumed.genome()), (160, training.genome()));

        assert!(matches!(resume(&[], &other, &bytes), Err(CheckpointError::Archive)));
        let changed = resume(&[("train.l2", "0.5")], &own, &bytes);
        assert!(matches!(changed, Err(CheckpointError::Settings(key, _)) if key == "train.l2"));
        assert!(matches!(resume(&[], &own, &bytes[..bytes.len() - 1]), Err(CheckpointError::Damaged)));
        bytes[5000] ^= 1;
        assert!(matches!(resume(&[], &own, &bytes), Err(CheckpointError::Damaged)));
    }
}

#[test]
fn the_authors_sizes_are_57_million_weights() {
    assert_eq!(Settings::new("author", &[], None).unwrap().architecture().unwrap().weight_count(), 57_636_560);
}
