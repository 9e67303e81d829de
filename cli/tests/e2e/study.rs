//! Studies, and the surrogate through the real coordinator.

use crate::support::process::Signal;
use crate::support::site::Site;

const STUDY: &str = "seeds = 2
stop.generations = 12
fitness.games = 1
search.depth = 2
curve.games = 2

[[arm]]
name = '=plain <b>'
preset = 'linear'

[[arm]]
name = 'svm'
preset = 'linear-svm'
surrogate.tail = 150
";

#[test]
fn a_study_that_is_killed_resumes_to_the_same_table_on_either_database() {
    let calm = Site::sqlite();
    let site = Site::postgres();
    [&calm, &site].iter().for_each(|site| site.write("s.toml", STUDY));
    let table = calm.run("study s.toml").succeeds();
    assert!(table.contains("=plain <b>") && table.contains("s-study.svg"), "{table}");
    assert!(
        table.contains("generations (11)") && table.contains("games (1100)") && table.contains("CPU seconds ("),
        "{table}"
    );
    assert!(calm.read("s-study.svg").contains("=plain &lt;b&gt;") && calm.read("s-study.csv").contains("'=plain <b>"));

    let mut first = site.spawn("study s.toml --workers 1");
    site.advance("s/svm/1", 2);
    first.stop_with(Signal::SIGKILL);
    assert!(site.generations("s/svm/1") < 12);
    let arms = site.json("study s.toml");
    assert_eq!([&arms[1]["arm"], &arms[1]["differences"][2]["baseline"]], ["svm", "=plain <b>"]);
    for query in [
        "SELECT run, generation, digest FROM generation_history",
        "SELECT run, generation, c, gamma, samples, rank_correlation FROM surrogate_history",
        "SELECT arm, runs, reached, level, final_score, generations, games FROM study_summary",
        "SELECT equal, budget, seeds, difference, low, high, verdict FROM study_differences WHERE equal <> 'cpu_seconds'",
    ] {
        let rows = |site: &Site| {
            let mut rows: Vec<_> = site.rows(query).iter().map(ToString::to_string).collect();
            rows.sort();
            rows
        };
        assert!(rows(&site).len() >= 2 && rows(&site) == rows(&calm), "{:#?} {:#?}", rows(&site), rows(&calm));
    }
    assert!(site.number("SELECT MIN(cpu_seconds) FROM study_summary") > 0.0);
    assert_eq!(site.number("SELECT MAX(samples) FROM surrogate_history"), 150.0);
    site.run("run verify s/svm/2").succeeds();
    site.run("study s.toml --set search.depth=3").fails(2, "search.depth");
}

#[test]
fn a_bad_study_starts_no_run() {
    let site = Site::sqlite();
    for (text, cause) in [("", "no settings"), ("[grid]\nsearch.dept = [1, 2]", "search.depth"), ("seeds = 0", "seeds")]
    {
        site.write("bad.toml", text);
        site.run("study bad.toml").fails(2, cause);
    }
    assert!(!site.path("blondie.db").exists());
}
