//! The commands of the public data's table of reported cases, as a shell runs them.

use std::path::Path;
use std::process::Command;

use crate::support::peers::data;
use crate::support::site::{BLONDIE, Site, finish};

#[test]
fn each_reported_command_does_what_its_row_expects() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    let folder = data.join("cases/commands");
    let binaries = Path::new(BLONDIE).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let table = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    assert!(table.lines().count() > 15);
    for row in table.lines().skip(1) {
        let [name, _, line, expected] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let (code, text) = expected.strip_prefix("exit=").unwrap().split_once(" contains=").unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&folder).env_clear().env("PATH", &path).env("TMPDIR", site.folder.path());
        let ending = finish(&mut shell, b"");
        assert!(
            ending.code == code.parse().ok() && ending.out.contains(&text.replace("\\t", "\t")),
            "{name}: {ending:#?}"
        );
    }
}
