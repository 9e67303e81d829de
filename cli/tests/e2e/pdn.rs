//! `pdn check` on real files, and the games that `export` and `match` write.

use std::io::Write;
use std::path::Path;

use crate::support::peers::{data, python};
use crate::support::site::{Exit, Site, finish};

fn check(site: &Site, file: &Path) -> Exit {
    finish(site.command("pdn check").arg(file), b"")
}

/// The cells of each line.
fn cells(text: &str) -> Vec<Vec<String>> {
    text.lines().map(|line| line.split('\t').map(String::from).collect()).collect()
}

fn table(file: &Path) -> Vec<Vec<String>> {
    cells(&std::fs::read_to_string(file).unwrap()).split_off(1)
}

#[test]
fn the_public_files_replay_as_their_inventory_says() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    let inventory = table(&data.join("games/inventory.tsv"));
    let problems = table(&data.join("games/replay-problems.tsv"));
    assert!(inventory.len() > 40);
    for row in inventory {
        let file = &row[0];
        let ending = check(&site, &data.join("games").join(&row[0]));
        let games = cells(&ending.out);
        let failed: Vec<_> = games.iter().filter(|game| game[1] == "error").collect();
        assert_eq!(
            (games.len().to_string(), ending.code),
            (row[3].clone(), Some((!failed.is_empty()).into())),
            "{file}"
        );
        // The inventory leaves out the files that are only syntax, or of other rules. They still have to parse.
        if row[4].is_empty() {
            let is_of_the_rules = |cause: &str| {
                ["illegal move", "ambiguous move", "variant", "bad FEN"].iter().any(|kind| cause.contains(kind))
            };
            assert!(failed.iter().all(|game| is_of_the_rules(&game[2])), "{file}: {failed:?}");
            assert!(!file.starts_with("english") || failed.is_empty(), "{file}: {failed:?}");
            continue;
        }
        let known: Vec<_> = problems.iter().filter(|problem| problem[0] == *file).collect();
        assert_eq!((failed.len(), (games.len() - failed.len()).to_string()), (known.len(), row[4].clone()), "{file}");
        for (game, problem) in failed.into_iter().zip(known) {
            let mut facts = problem[3].split(' ').chain([&*problem[4]]);
            assert!(game[0] == problem[1] && facts.all(|fact| game[2].contains(fact)), "{game:?} is not {problem:?}");
        }
    }
}

#[test]
fn reported_cases_end_where_they_should() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    let cases = table(&data.join("cases/pdn/index.tsv"));
    assert!(cases.len() > 10);
    for case in cases {
        let games = cells(&check(&site, &data.join("cases/pdn").join(&case[0])).out);
        let found = games.iter().map(|game| &*game[2]).collect::<Vec<_>>().join(" | ");
        match case[3].strip_prefix("error: ") {
            Some(kind) => assert!(kind.split(", ").all(|part| found.contains(part)), "{case:?}: {found}"),
            None => assert_eq!(found, case[3], "{}", case[0]),
        }
    }
}

#[test]
fn the_standards_bad_files_are_read_or_refused_by_line() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    let files: Vec<_> = std::fs::read_dir(data.join("games/pdn-standard/fail")).unwrap().collect();
    assert_eq!(files.len(), 8);
    for file in files {
        let ending = check(&site, &file.unwrap().path());
        let is_clear = |game: &Vec<String>| game[1] == "ok" || game[2].starts_with("line ");
        assert!(matches!(ending.code, Some(0 | 1)) && !ending.out.is_empty(), "{ending:?}");
        assert!(cells(&ending.out).iter().all(is_clear), "{ending:?}");
    }
}

#[test]
fn encodings_and_gzip_change_nothing() {
    let site = Site::sqlite();
    let text = "[Event \"Café\"]\r\n1. 11-15 22-18 2. 15x22 25x18 1/2-1/2\r\n".repeat(3);
    let expected = site.type_in("pdn check -", &text).succeeds();
    assert!(expected.ends_with("3\tok\tB:W18,21,23,24,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,12\n"), "{expected}");
    let wide = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>();
    let zipped = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let latin = text.chars().map(|letter| letter as u8).collect();
    let packed = zipped(text.as_bytes());
    for bytes in
        [latin, wide(u16::to_le_bytes), wide(u16::to_be_bytes), zipped(&wide(u16::to_le_bytes)), packed.clone()]
    {
        site.write("games.pdn", bytes);
        assert_eq!(site.run("pdn check games.pdn").succeeds(), expected);
    }
    assert!(site.type_in("pdn check -", &packed[..packed.len() - 12]).fails(1, "failed").out.contains("error\tline"));
    site.type_in("pdn check -", "\n").fails(1, "has no games");
    site.run("pdn check missing.pdn").fails(2, "missing.pdn");
}

#[test]
fn pydraughts_reads_what_is_written_to_the_same_positions() {
    let site = Site::sqlite();
    site.run("evolve --name 'say \"x\" \\ {y' --generations 2 --set search.depth=2").succeeds();
    site.run("export 'say \"x\" \\ {y' --generation 2 --individual 31 -o stored.pdn").succeeds();
    site.run("match random material,depth=1 --games 6 --pdn english.pdn").succeeds();
    site.run("match random heuristic --variant international --games 4 --pdn international.pdn").succeeds();
    for file in ["stored.pdn", "english.pdn", "international.pdn"] {
        let ours: Vec<_> =
            cells(&site.run(&format!("pdn check {file}")).succeeds()).into_iter().map(|game| game[2].clone()).collect();
        let theirs = finish(python(&site, "cli/tests/peers/read_pdn.py").arg(file), b"").succeeds();
        assert!(ours.len() >= 4 && theirs.lines().eq(&ours), "{file}: {ours:#?}\n{theirs}");
    }
}

#[test]
fn export_picks_the_games_that_sql_does() {
    for site in Site::both() {
        site.run("evolve --name a --generations 3 --set search.depth=2").succeeds();
        site.run("evolve --name b --generations 1 --set search.depth=1").succeeds();
        for (flags, condition) in [
            ("", "TRUE"),
            ("a --generation 2-3 --purpose curve", "run = 'a' AND generation >= 2 AND purpose = 'curve'"),
            ("--run b --outcome draw", "run = 'b' AND outcome = 0"),
            ("a --player 7", "run = 'a' AND '7' IN (first_player, second_player)"),
            (
                "a --player heuristic --outcome loss",
                "run = 'a' AND (first_player = 'heuristic' AND outcome = -1 OR second_player = 'heuristic' AND outcome = 1)",
            ),
        ] {
            let games = site.run(&format!("export {flags} -o -")).succeeds();
            let count = site.type_in("pdn check -", games).succeeds().lines().count();
            assert_eq!(
                count as f64,
                site.number(&format!("SELECT COUNT(*) FROM game_history WHERE {condition}")),
                "{flags}"
            );
        }
    }
}
