//! A Postgres server of a test's own, which it may stop, crash and starve.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;

use nix::unistd::{Uid, User};
use tempfile::TempDir;

use super::process::{Process, Signal};
use super::site::finish;
use super::{free_port, until};

pub const PASSWORD: &str = "open-sesame";

pub struct Postgres {
    server: Option<Process>,
    pub port: u16,
    folder: TempDir,
}

/// A server program, from the PATH or from where Debian puts them.
pub fn program(name: &str) -> Command {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian =
        std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().map(|entry| entry.unwrap().path().join("bin"));
    let initdb =
        std::env::split_paths(&path).chain(debian).find_map(|folder| folder.join("initdb").canonicalize().ok());
    let initdb = initdb.expect("Postgres is not installed; scripts/test.sh installs it");
    Command::new(initdb.with_file_name(name))
}

/// Postgres refuses to run as root.
fn owner() -> Option<User> {
    Uid::effective().is_root().then(|| User::from_name("nobody").unwrap().unwrap())
}

impl Postgres {
    pub fn start() -> Self {
        Self::start_in(&std::env::temp_dir())
    }

    pub fn start_in(parent: &Path) -> Self {
        // `initdb` takes far longer than a copy, so it runs once for all servers.
        static ARCHIVE: OnceLock<Vec<u8>> = OnceLock::new();
        let archive = ARCHIVE.get_or_init(|| Self::empty_in(&std::env::temp_dir()).new_data_archive());
        let mut postgres = Self::empty_in(parent);
        finish(postgres.as_owner(Command::new("tar")).args(["-xf", "-"]), archive).succeeds();
        postgres.resume();
        postgres
    }

    fn empty_in(parent: &Path) -> Self {
        let folder = TempDir::new_in(parent).unwrap();
        std::os::unix::fs::chown(&folder, owner().map(|user| user.uid.as_raw()), None).unwrap();
        Self { server: None, port: free_port(), folder }
    }

    /// Makes a data folder, and gives it as a tar file.
    fn new_data_archive(&self) -> Vec<u8> {
        std::fs::write(self.folder().join("password"), PASSWORD).unwrap();
        let flags = "-D data -U blondie --pwfile=password --auth=scram-sha-256 -E UTF8 --no-locale --no-sync";
        finish(self.as_owner(program("initdb")).args(flags.split(' ')), b"").succeeds();
        self.as_owner(Command::new("tar")).args(["-cf", "-", "data"]).output().unwrap().stdout
    }

    fn as_owner(&self, mut command: Command) -> Command {
        if let Some(user) = owner() {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command.current_dir(self.folder.path());
        command
    }

    /// Starts the server, unless it is running, and waits until it answers.
    pub fn resume(&mut self) {
        until("Postgres answers", || {
            if !self.server.as_mut().is_some_and(Process::is_running) {
                let mut command = self.as_owner(program("postgres"));
                command.args(["-D", "data", "-h", "127.0.0.1", "-p", &self.port.to_string(), "-k"]).arg(self.folder());
                self.server = Some(Process::start(&mut command, self.folder.path()));
            }
            self.psql_as(&self.url(), "SELECT 1").status.success()
        });
    }

    /// SIGINT shuts the server down cleanly. SIGQUIT ends it on the spot, and the next start has to recover.
    pub fn stop(&mut self, signal: Signal) {
        if let Some(mut server) = self.server.take()
            && server.is_running()
        {
            server.stop_with(signal);
        }
    }

    /// The folder of the server's socket.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Restarts the server with some files of its data folder replaced.
    pub fn restart_with(&mut self, files: &[(&str, &str)]) {
        self.stop(Signal::SIGINT);
        for (name, content) in files {
            let path = self.folder().join("data").join(name);
            std::fs::write(&path, content).unwrap();
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
            std::os::unix::fs::chown(path, owner().map(|user| user.uid.as_raw()), None).unwrap();
        }
        self.resume();
    }

    /// Starts a PgBouncer in front of the server, and gives its port. Successive transactions go to different sessions if they may.
    pub fn pooler(&self, mode: &str, sessions: u32) -> (Process, u16) {
        let port = free_port();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\npool_mode = {mode}\n\
             default_pool_size = {sessions}\nserver_round_robin = 1\n",
            self.port
        );
        std::fs::write(self.folder().join("pgbouncer.ini"), settings).unwrap();
        std::fs::write(self.folder().join("users"), format!("\"blondie\" \"{PASSWORD}\"\n")).unwrap();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut places =
            std::env::split_paths(&path).chain(["/usr/sbin".into()]).map(|folder| folder.join("pgbouncer"));
        let found = places.find(|file| file.exists()).expect("PgBouncer is not installed; scripts/test.sh installs it");
        let pooler = Process::start(self.as_owner(Command::new(found)).arg("pgbouncer.ini"), self.folder());
        until("PgBouncer answers", || self.psql_as(&Self::url_on(port), "SELECT 1").status.success());
        (pooler, port)
    }

    pub fn server(&self) -> &Process {
        self.server.as_ref().unwrap()
    }

    pub fn url(&self) -> String {
        Self::url_on(self.port)
    }

    pub fn url_on(port: u16) -> String {
        format!("postgres://blondie:{PASSWORD}@127.0.0.1:{port}/postgres")
    }

    pub fn psql_as(&self, url: &str, sql: &str) -> Output {
        program("psql").args(["-XAt", "-v", "ON_ERROR_STOP=1", "-d", url, "-c", sql]).output().unwrap()
    }

    pub fn psql(&self, sql: &str) -> String {
        let output = self.psql_as(&self.url(), sql);
        assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Runs a dump that `pg_dump` wrote as SQL.
    pub fn load(&self, dump: &[u8]) {
        let mut psql = program("psql");
        finish(psql.args(["-Xq", "-v", "ON_ERROR_STOP=1", "-d", &self.url()]), dump).succeeds();
    }

    /// Copies the database with `pg_dump` and `pg_restore` into a new one of this name, and gives that one's URL.
    pub fn back_up_and_restore(&self, name: &str) -> String {
        let dump = self.folder.path().join("dump");
        let url = format!("{}{name}", self.url().trim_end_matches("postgres"));
        assert!(program("pg_dump").args(["-Fc", "-d", &self.url(), "-f"]).arg(&dump).status().unwrap().success());
        self.psql(&format!("CREATE DATABASE {name}"));
        assert!(program("pg_restore").args(["-d", &url]).arg(&dump).status().unwrap().success());
        url
    }

    /// Stops the coordinator in the middle of its next commit of a generation, after the games and before the
    /// standings, until the guard is dropped.
    pub fn block_a_commit(&self) -> Blockade {
        let mut session = program("psql")
            .args(["-XAtq", "-d", &self.url()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        writeln!(session.stdin.as_mut().unwrap(), "BEGIN; LOCK standings IN SHARE MODE; SELECT 'locked';").unwrap();
        BufReader::new(session.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'standings'::regclass";
        until("a commit is blocked", || self.psql(waiting) != "0");
        Blockade(session)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop(Signal::SIGQUIT);
    }
}

pub struct Blockade(Child);

impl Drop for Blockade {
    fn drop(&mut self) {
        // Waiting closes its input, which ends the session.
        let _ = self.0.wait();
    }
}
