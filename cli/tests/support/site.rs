//! An empty folder and a database, in which the `blondie` binary is used as a user would.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor};
use tempfile::TempDir;

use super::postgres::Postgres;
use super::process::Process;
use super::until;
use super::workers::RUNTIME;

pub const BLONDIE: &str = env!("CARGO_BIN_EXE_blondie");

pub struct Site {
    pub postgres: Option<Postgres>,
    pub folder: TempDir,
}

/// How a command ended.
#[derive(Debug)]
pub struct Exit {
    pub arguments: String,
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Exit {
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.out
    }

    /// What a command that has succeeded printed as JSON.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    #[track_caller]
    pub fn fails(self, code: i32, cause: &str) -> Self {
        assert!(self.code == Some(code) && self.err.contains(cause), "expected {code} and {cause:?}: {self:#?}");
        self
    }
}

/// The binary that was just built, unless a benchmark is to measure another, such as a release's.
fn binary() -> PathBuf {
    std::env::var_os("BLONDIE_TEST_BINARY").map_or(BLONDIE.into(), PathBuf::from)
}

/// Runs a command to its end, with this on its standard input.
pub fn finish(command: &mut Command, input: &[u8]) -> Exit {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its input may leave before it has read it all.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let arguments = Vec::from_iter(command.get_args().map(|word| word.to_string_lossy())).join(" ");
    Exit { arguments, code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

/// One key's value in each of some rows.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

impl Site {
    pub fn sqlite() -> Self {
        Self { postgres: None, folder: TempDir::new().unwrap() }
    }

    pub fn postgres() -> Self {
        Self { postgres: Some(Postgres::start()), ..Self::sqlite() }
    }

    pub fn both() -> impl Iterator<Item = Self> {
        [Self::sqlite, Self::postgres].into_iter().map(|make| make())
    }

    pub fn server(&self) -> &Postgres {
        self.postgres.as_ref().unwrap()
    }

    pub fn location(&self) -> blondie_store::Location {
        self.postgres
            .as_ref()
            .map_or_else(|| self.path("blondie.db").display().to_string(), Postgres::url)
            .parse()
            .unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// `blondie` with a line of arguments, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(line).unwrap()).current_dir(self.folder.path()).env_clear();
        command.env("BLONDIE_TABLES", self.path("tables"));
        command.envs(self.postgres.as_ref().map(|postgres| ("DATABASE_URL", postgres.url())));
        command
    }

    /// [`Self::command`] on SQLite, under the limit that `ulimit` sets with these flags.
    pub fn limited(&self, flags: &str, line: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("ulimit {flags} && exec \"$0\" {line}")]).arg(binary());
        shell.current_dir(self.folder.path()).env_clear().env("BLONDIE_TABLES", self.path("tables"));
        shell
    }

    pub fn run(&self, line: &str) -> Exit {
        self.type_in(line, "")
    }

    /// Runs a command that reads what is typed.
    pub fn type_in(&self, line: &str, input: impl AsRef<[u8]>) -> Exit {
        finish(&mut self.command(line), input.as_ref())
    }

    pub fn spawn(&self, line: &str) -> Process {
        Process::start(&mut self.command(line), self.folder.path())
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    /// The rows of a query, as objects.
    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<Value> {
        serde_json::from_str(&self.type_in("sql --json -", query).succeeds()).unwrap()
    }

    /// A run's digests, in order.
    pub fn digests(&self, run: &str) -> Vec<Value> {
        self.rows(&format!("SELECT digest FROM generation_history WHERE run = '{run}' ORDER BY generation"))
    }

    /// The only number that a query gives.
    #[track_caller]
    pub fn number(&self, query: &str) -> f64 {
        self.rows(query)[0].as_object().unwrap().values().next().unwrap().as_f64().unwrap()
    }

    /// Runs SQL that may write, as somebody with other tools could.
    pub fn tamper(&self, sql: &'static str) {
        match &self.postgres {
            Some(postgres) => drop(postgres.psql(sql)),
            None => RUNTIME.block_on(async {
                let options = SqliteConnectOptions::new().filename(self.path("blondie.db")).create_if_missing(true);
                let mut session = options.connect().await.unwrap();
                session.execute(sql).await.unwrap();
                session.close().await.unwrap();
            }),
        }
    }

    /// The size of the database. A SQLite file has to be closed first.
    pub fn megabytes(&self) -> f64 {
        match self.postgres {
            Some(_) => self.number("SELECT pg_database_size('postgres')") / 1e6,
            None => std::fs::metadata(self.path("blondie.db")).unwrap().len() as f64 / 1e6,
        }
    }

    /// What `run show` says, or null while there is no such run or no database.
    pub fn show(&self, run: &str) -> Value {
        serde_json::from_str(&self.run(&format!("run show {run} --json")).out).unwrap_or_default()
    }

    pub fn generations(&self, run: &str) -> u64 {
        self.show(run)["generations"].as_u64().unwrap_or(0)
    }

    /// Waits until a run has finished some more generations.
    pub fn advance(&self, run: &str, generations: u64) {
        let goal = self.generations(run) + generations;
        until(&format!("{run} reaches generation {goal}"), || self.generations(run) >= goal);
    }

    pub fn wait_for(&self, run: &str, fact: &str, value: impl Into<Value>) {
        let value = value.into();
        until(&format!("the {fact} of {run} is {value}"), || self.show(run)[fact] == value);
    }
}
