//! Databases that an earlier release wrote.

use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;

#[test]
fn a_database_of_the_first_schema_opens_whole_and_its_run_goes_on() {
    let dumps = [include_str!("../data/schema-1-sqlite.sql"), include_str!("../data/schema-1-postgres.sql")];
    for (site, dump) in Site::both().zip(dumps) {
        site.tamper(dump);
        assert_eq!(site.number("SELECT COUNT(*) FROM generation_history WHERE cpu_seconds IS NULL"), 3.0);
        assert_undisturbed(&site, "old");
        site.run("run verify old").succeeds();
        assert_eq!(site.json("evolve --name old --generations 6")["generations"], 6);
        assert_undisturbed(&site, "old");
        site.run("export old -o old.pdn").succeeds();
        assert_eq!(site.run("pdn check old.pdn").succeeds().lines().count(), 6 * 12);
    }
}
