//! `export`, `file:PATH`, and runs that start from a network.

use blondie_draughts::Variant;
use blondie_engine::{Engine, Kernel, WeightFile};

use crate::support::games::random_positions;
use crate::support::peers::python;
use crate::support::site::{Site, finish};

fn read(site: &Site, name: &str) -> WeightFile {
    WeightFile::from_bytes(&site.bytes(name)).unwrap()
}

#[test]
fn any_individual_is_exported_and_plays_as_it_did() {
    for site in Site::both() {
        site.run("evolve --name 'a, b@c' --generations 4 --set search.depth=2").succeeds();
        let hash = |condition: &str| {
            site.rows(&format!("SELECT genome FROM individual_history WHERE {condition}"))[0]["genome"].clone()
        };
        for (source, condition) in [
            ("'a, b@c'", "generation = 4 AND rank = 1"),
            ("'run:a, b@c@2'", "generation = 2 AND rank = 1"),
            ("'a, b@c' --generation 3", "generation = 3 AND rank = 1"),
            ("'a, b@c' --individual 70", "individual = 70"),
            ("'run:a, b@c#70'", "individual = 70"),
        ] {
            let path = site.run(&format!("export {source}")).succeeds();
            assert_eq!(read(&site, path.trim()).genome.hash().to_string(), hash(condition));
        }
        site.run("export 'run:a, b@c' -o mine.safetensors").succeeds();
        let file = read(&site, "mine.safetensors");
        let origin: serde_json::Value = serde_json::from_str(&file.origin).unwrap();
        assert_eq!((file.search.depth(), &origin["digest"]), (2, &site.show("'a, b@c'")["digest"]));
        assert_eq!(site.json("analyse file:mine.safetensors,depth=5"), site.json("analyse 'run:a, b@c,depth=5'"));

        site.run("export 'run:a, b@c@5'").fails(2, "generations 1 to 4, not 5");
        site.run("export 'a, b@c' --individual 999").fails(2, "no individual 999");
        site.run("match 'run:a, b@c#70,depth=1' 'run:\"a, b@c\"#3' --games 2").succeeds();
        site.run("analyse 'run:a, b@c#999'").fails(2, "no individual 999");
        site.run("export material").fails(2, "has no weights");
        site.run("export champion -o blondie.db").fails(2, "must end in .safetensors");
        site.run("analyse mine.safetensors").fails(2, "write file:mine.safetensors");
    }
}

#[test]
fn a_run_starts_from_a_file_and_resumes_without_it() {
    let site = Site::sqlite();
    site.run("export champion -o Start.safetensors").succeeds();
    let founder = read(&site, "Start.safetensors").genome.hash().to_string();
    site.run("evolve --from file:Start.safetensors --set network.hidden=5")
        .fails(2, "`network.hidden` is [5], and the network");
    site.run("evolve --from file:missing.safetensors").fails(2, "cannot read missing.safetensors");
    assert!(!site.path("blondie.db").exists());

    site.write("mine.toml", "search.depth = 2\n[start]\nfrom = \"file:Start.safetensors\"");
    let recipes = ["mine.toml", "strong --from file:Start.safetensors"];
    for recipe in recipes {
        site.run(&format!("evolve {recipe} --generations 2")).succeeds();
    }
    std::fs::remove_file(site.path("Start.safetensors")).unwrap();
    for (recipe, run) in recipes.into_iter().zip(["mine", "strong"]) {
        assert_eq!(site.json(&format!("evolve {recipe} --generations 3"))["generations"], 3);
        let founders = format!("SELECT DISTINCT genome FROM individual_history WHERE run = '{run}' AND parent IS NULL");
        assert_eq!(site.rows(&founders), [serde_json::json!({ "genome": founder })]);
        site.run(&format!("run verify {run}")).succeeds();
    }
    site.run("evolve strong --from run:mine").fails(2, "`start.from`");

    // The strategy takes on a network that is not mirrored by not mirroring its noise.
    site.run("evolve strong --name onward --from run:mine --set network.mirrored=true").fails(2, "is not mirrored");
    assert_eq!(
        site.json("evolve strong --name onward --from run:mine --generations 1")["config"]["network"]["mirrored"],
        false
    );
}

/// The manual's reader, with Python's own safetensors and numpy. `scripts/test.sh` installs them.
#[test]
fn python_gets_the_same_evaluation() {
    let site = Site::sqlite();
    let positions = Vec::from_iter(random_positions(Variant::english()).take(500));
    let fens: String = positions.iter().map(|position| format!("{position}\n")).collect();

    site.run("evolve --generations 3 --set search.depth=1 --set mutation.step=0.3").succeeds();
    site.run("evolve linear --generations 1 --set fitness.games=1").succeeds();
    for source in ["blondie-2001", "champion", "linear"] {
        site.run(&format!("export {source} -o net.safetensors")).succeeds();
        let mut command = python(&site, "docs/examples/evaluate.py");
        command.arg("net.safetensors");
        let values = finish(&mut command, fens.as_bytes()).succeeds();
        let genome = read(&site, "net.safetensors").genome;
        assert_eq!(values.lines().count(), positions.len());
        let mut table = Engine::new(Kernel::best());
        for (value, position) in values.lines().zip(&positions) {
            let ours = table.value(&genome, position, position.turn());
            assert!((value.parse::<f64>().unwrap() - ours).abs() < 0.001, "{source}: {value} for {ours} in {position}");
        }
    }
}

#[test]
fn a_founders_file_that_has_changed_is_refused() {
    let site = Site::sqlite();
    let evolve = "evolve strong --from file:start.safetensors --generations 1";
    site.run("export champion -o start.safetensors").succeeds();
    site.run(evolve).succeeds();
    site.run("export strong -o start.safetensors").succeeds();
    site.run(evolve).fails(2, "has changed since the run");
    site.run("evolve --name strong --generations 2").succeeds();
}

#[test]
fn metadata_that_the_engine_does_not_honour_is_refused() {
    let site = Site::sqlite();
    site.run("export champion -o net.safetensors").succeeds();
    let mut bytes = site.bytes("net.safetensors");
    let start = bytes.windows(17).position(|word| word == br#""captures":"true""#).unwrap();
    let length = u64::from_le_bytes(bytes[..8].try_into().unwrap());
    let added = br#""activation":"relu",    "#;
    bytes.splice(start..start, *added);
    bytes[..8].copy_from_slice(&(length + added.len() as u64).to_le_bytes());
    site.write("net.safetensors", bytes);
    site.run("analyse file:net.safetensors").fails(2, "activation");
}

#[test]
fn workers_train_an_n_tuple_network_that_is_exported_and_evolved_further() {
    let site = Site::sqlite();
    let small = "--set search.nodes=30 --set rating.games=0 --generations 3";
    site.run(&format!("evolve self-play --set network.kind=ntuple --set variant=russian {small}")).succeeds();
    site.run("run verify self-play").succeeds();
    site.run("export self-play -o tuples.safetensors").succeeds();
    assert_eq!(read(&site, "tuples.safetensors").genome.architecture().tuples().len(), 25);
    site.run("evolve strong --from file:tuples.safetensors --set rating.games=0 --generations 2").succeeds();
    assert_eq!(site.json("match run:strong file:tuples.safetensors,nodes=100 --games 4")["games"], 4);
}
