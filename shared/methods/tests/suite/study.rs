//! A study's file.

use blondie_methods::{ConfigError, Setting, Study};

fn read(text: &str, changes: &[Setting]) -> Result<Study, ConfigError> {
    Study::new(Setting::from_toml(text)?, changes)
}

#[test]
fn groups_arms_the_grid_and_seeds_multiply() {
    let text = "seeds = [7, 9]\nlevel = 0.5\npreset = linear\nfitness.games = 3\n[grid]\nsearch.depth = [1, 2]\n\
                [[arm]]\nname = \"Plain\"\n[[arm]]\npreset = \"linear-svm\"\nfitness = { games = 4 }\n\
                [[group]]\nstop.generations = 5\n[[group]]\nname = \"Long\"\nstop.generations = 50\nfitness.games = 9";
    let study = read(text, &["curve.games=8".parse().unwrap()]).unwrap();
    assert_eq!(study.level, 0.5);
    assert_eq!(Vec::from_iter(study.groups.iter().map(|group| &*group.name)), ["stop.generations=5", "Long"]);
    let names: Vec<_> = study.groups[1].arms.iter().map(|arm| &*arm.name).collect();
    assert_eq!(names[..2], ["Plain search.depth=1", "Plain search.depth=2"]);
    assert_eq!(names[2..], ["linear-svm fitness.games=4 search.depth=1", "linear-svm fitness.games=4 search.depth=2"]);
    let values = |group: usize, arm: usize| {
        let entries = study.groups[group].arms[arm].runs[1].entries();
        let wanted = ["seed", "stop.generations", "search.depth", "fitness.games", "curve.games"];
        entries.filter(|(key, _)| wanted.contains(key)).map(|(_, value)| value).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([values(0, 0), values(1, 1), values(1, 2)], ["9 5 1 3 8", "9 50 2 9 8", "9 50 1 4 8"]);
}

#[test]
fn a_bad_study_is_refused_by_its_cause() {
    for (text, cause) in [
        ("seed = 3", "`seed` is set by the study"),
        ("seeds = [1, 1]", "`seeds` has \"1\" twice"),
        ("seeds = 0", "no runs"),
        ("seeds = 100000", "limit of 10000 runs"),
        ("level = 70", "`level` must be a number from 0 to 1"),
        ("[grid]\nserch.depth = [1]", "did you mean `search.depth`?"),
        ("[grid]\nsearch.depth = [1, 1]", "twice"),
        ("[grid]\npreset = [\"linear\", \"blondie-1999\"]", "not measured alike"),
        ("curve.games = 0", "has no curve"),
        ("arm = 3", "[[arm]]"),
    ] {
        let error = read(text, &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn different_optimisers_are_measured_by_their_champions_unless_the_file_says_otherwise() {
    let subjects = |text: &str| {
        let study = read(&format!("preset = \"blondie-1999\"\n{text}"), &[]).unwrap();
        Vec::from_iter(study.groups[0].arms.iter().map(|arm| arm.runs[0].main_curve().unwrap()))
    };
    let mixed = "[grid]\noptimiser.kind = [\"plus\", \"strategy\"]";
    assert_eq!(subjects(mixed), [blondie_methods::Subject::Champion; 2]);
    assert_eq!(subjects(&format!("curve.games = 2\n{mixed}")), [blondie_methods::Subject::Parents; 2]);
    assert_eq!(subjects(&mixed.replace("strategy", "comma")), [blondie_methods::Subject::Parents; 2]);
}

#[test]
fn every_shipped_study_can_be_read() {
    let folder = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../studies"));
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("toml".as_ref()));
    let open = |file| {
        let settings = Setting::from_toml(&std::fs::read_to_string(file).unwrap()).unwrap();
        Study::new(settings.into_iter().map(|own| own.with_rules_of_files(folder).unwrap()).collect(), &[]).unwrap()
    };
    assert_eq!(files.map(open).filter(|study| !study.groups.is_empty()).count(), 14);
}
