//! `moves`, `perft` and `bench`.

use crate::support::site::{Site, finish};

#[test]
fn moves_and_perft_answer_for_any_position() {
    let site = Site::sqlite();
    assert_eq!(site.run("moves").succeeds(), "9-13 9-14 10-14 10-15 11-15 11-16 12-16\n");
    assert_eq!(site.run("perft 7 --variant English").succeeds(), "179740\n");
    assert_eq!(site.run("perft 0").succeeds(), "1\n");
    let circle = "--fen W:WK10:B14,15,22,23";
    assert_eq!(site.run(&format!("moves {circle}")).succeeds(), "10x17x26x19x10\n");
    assert_eq!(site.run(&format!("moves {circle} --all-paths")).succeeds(), "10x17x26x19x10 10x19x26x17x10\n");
    assert_eq!(site.run(&format!("perft 1 {circle} --all-paths")).succeeds(), "2\n");
    site.run("moves --fen B:W33:B1").fails(2, "square 33 is not on the board");
    for command in ["moves", "perft 1", "analyse", "play", "match random random"] {
        site.run(&format!("{command} --fen W:W33,45:B7,12")).fails(2, "add --variant international");
    }
    assert!(!site.path("blondie.db").exists());
}

#[test]
fn fens_are_read_a_line_at_a_time_however_they_were_saved() {
    let site = Site::sqlite();
    let read = |input: &[u8]| site.type_in("moves --fen -", input);
    let clean = "B:W14,32:B1,9\nW:W29:B22,25\nW:WK4:B8,18\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}# Mine\r\n\r\n{}", clean.to_lowercase().replace('\n', " \r\n"));
    for input in [clean.as_bytes(), clean.trim().replace('\n', "\r").as_bytes(), windows.as_bytes(), &utf16] {
        assert_eq!(read(input).succeeds(), "9x18\n\n4x11\n");
    }
    assert_eq!(read(b"B:W14,32:B1,9\r\n\r\nMy positions\r\n").fails(2, "line 3").out, "9x18\n");
    read(&vec![b'1'; 2 << 20]).fails(1, "a line is over");
}

#[test]
fn bench_reports_each_preset() {
    let site = Site::sqlite();
    let report = finish(site.command("bench --seconds 0.01 --kernel").env("BLONDIE_KERNEL", "scalar"), b"").json();
    for preset in ["blondie-1999", "blondie-2001"] {
        let figure = |name: &str| report[preset][name].as_f64().unwrap();
        assert_eq!(report[preset]["kernel"], "scalar");
        assert!((figure("moves_per_second") - figure("moves") / figure("cpu_seconds")).abs() <= 0.5);
        assert!(
            figure("games_per_second") < figure("moves_per_second")
                && figure("moves_per_second") < figure("evaluations_per_second")
        );
    }
    finish(site.command("bench").env("BLONDIE_KERNEL", "abacus"), b"").fails(2, "this CPU has only: scalar");
}
