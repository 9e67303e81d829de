//! No command loses a file, and what a file says reaches a terminal or a picture as text.

use std::os::unix::fs::symlink;

use crate::support::site::Site;

const TINY: &str = "blondie-1999 --name tiny --generations 2 --set search.depth=1 --set network.hidden=2";

#[test]
fn a_file_that_the_user_did_not_name_stays() {
    let site = Site::sqlite();
    let made_up = ["tiny-curve.svg", "curves.svg", "tiny-ciao.svg", "tiny.safetensors"];
    made_up.iter().for_each(|name| site.write(name, "mine"));
    for line in [&format!("evolve {TINY}"), "plot tiny", "ciao tiny --every 1 --games 2", "export tiny"] {
        site.run(line).succeeds();
    }
    assert!(made_up.iter().all(|name| site.read(name) == "mine"));
    assert!(site.read("tiny-curve-2.svg").contains("<svg") && site.read("curves-2.svg").contains("<svg"));
}

#[test]
fn an_input_or_a_database_is_refused_under_any_spelling() {
    let site = Site::sqlite();
    site.run(&format!("evolve {TINY}")).succeeds();
    site.run("export tiny -o net.safetensors").succeeds();
    site.write("book.pdn", "1. 11-15 *\n");
    std::fs::create_dir(site.path("inner")).unwrap();
    for link in ["db.pdn", "db.svg", "db.safetensors"] {
        symlink("blondie.db", site.path(link)).unwrap();
    }
    symlink("net.safetensors", site.path("net.pdn")).unwrap();
    let contents = || ["blondie.db", "net.safetensors", "book.pdn"].map(|name| site.bytes(name));
    let before = contents();
    for line in [
        "match random random --openings book.pdn --pdn inner/../book.pdn",
        "match file:net.safetensors random --pdn net.pdn",
        "tournament random heuristic --pdn blondie.db",
        "match random random --pdn blondie.db-wal",
        "export tiny -o db.pdn",
        "export tiny -o db.safetensors",
        "export file:net.safetensors -o ./net.safetensors",
        "plot tiny -o db.svg",
        "ciao tiny -o db.svg",
        "annotate book.pdn -o blondie.db",
        "annotate book.pdn -o net.pdn --player file:net.safetensors",
    ] {
        site.run(line).fails(2, "name another file");
    }
    assert!(contents() == before);
}

#[test]
fn without_a_terminal_a_run_is_deleted_only_with_yes() {
    let site = Site::sqlite();
    site.run(&format!("run start {TINY}")).succeeds();
    for typed in ["n\n", "y\n", ""] {
        site.type_in("run delete tiny", typed).fails(2, "--yes");
    }
    site.run("run delete tiny --yes").succeeds();
    assert_eq!(site.number("SELECT COUNT(*) FROM run_summary"), 0.0);
}

#[test]
fn control_characters_reach_no_terminal_and_no_picture() {
    let site = Site::sqlite();
    let odd = "\u{1b}]0;title\u{7}\u{9b}2J";
    site.write("odd.pdn", format!("[Result \"{odd}\"]\n1. 11-15 {odd} *\n\n[FEN \"{odd}\"]\n*\n"));
    site.write("odd.toml", "preset = \"\\u001b[2J\"");
    site.run(&format!("evolve {} --name 'a\u{ffff}b' --plot odd.svg", TINY.replace("--name tiny", ""))).succeeds();
    let select = format!("sql \"SELECT '{odd}' AS text\"");
    for line in ["pdn check odd.pdn", "annotate odd.pdn -o out.pdn", "match random random --openings odd.pdn"]
        .into_iter()
        .chain(["evolve odd.toml", &select])
    {
        let ending = site.run(line);
        let shown = format!("{}{}", ending.out, ending.err);
        assert!(!shown.is_empty() && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{line}: {shown:?}");
    }
    assert!(site.read("odd.svg").contains("a\\uffffb"));
}
