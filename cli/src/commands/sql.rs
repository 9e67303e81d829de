//! `blondie sql`.

use anyhow::Result;
use blondie_input::text;
use blondie_store::{Database, Location};

use crate::output::rows::{Format, Rows};
use crate::signals;

/// Run a read-only SQL query, also while a run is going on
#[derive(clap::Args)]
#[command(after_help = "Views: run_summary, generation_history, performance_curve, individual_history, game_history,
       worker_activity, dispute_history, match_history, tournament_history, surrogate_history,
       study_summary, study_differences, study_runs, championship_history, metric_history

Examples:
  blondie sql 'SELECT generation, mean_payoff FROM performance_curve' --format csv
  blondie sql - < query.sql")]
pub struct Arguments {
    /// One statement, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,

    /// How to print the rows
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    // A comment ends at a line feed, so a bare carriage return would let it swallow the query.
    let read = || text::read_all(std::io::stdin()).map(|query| query.replace("\r\n", "\n").replace('\r', "\n"));
    let query = if arguments.query == "-" { read()? } else { arguments.query };
    let mut rows = Rows::new(if arguments.json { Format::Json } else { arguments.format });
    signals::interruptible(async {
        Database::open(&location).await?.query(&query, |row| rows.push(row)).await?;
        Ok(rows.finish()?)
    })
    .await
}
