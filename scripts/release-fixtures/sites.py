"""A folder and a database of either kind, in which a release's binary is run."""

import contextlib
import glob
import gzip
import json
import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_until(holds: Callable[[], object]) -> None:
    for _ in range(3000):
        if holds():
            return
        time.sleep(0.02)
    raise TimeoutError


def postgres_program(name: str) -> str:
    initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    return str(Path(initdb).resolve().with_name(name))


class Site:
    def __init__(self, binary: Path, folder: Path, url: str | None) -> None:
        self.binary = binary
        self.folder = folder
        self.url = url
        self.environment = {"BLONDIE_TABLES": str(folder / "tables")} | ({"DATABASE_URL": url} if url else {})

    def run(self, line: str) -> str:
        words = [str(self.binary), *shlex.split(line)]
        return subprocess.check_output(words, cwd=self.folder, env=self.environment, text=True)

    def rows(self, query: str) -> Any:
        return json.loads(self.run(f"sql {shlex.quote(query)} --json"))

    @contextlib.contextmanager
    def running(self, line: str) -> Iterator["subprocess.Popen[bytes]"]:
        with subprocess.Popen([self.binary, *shlex.split(line)], cwd=self.folder, env=self.environment) as process:
            try:
                yield process
            finally:
                process.terminate()

    def snapshot(self) -> bytes:
        """The whole database, compressed: a dump of Postgres, or SQLite's own file."""
        if self.url:
            dump = subprocess.check_output([postgres_program("pg_dump"), "--no-owner", "--no-privileges", self.url])
            # Older releases of psql do not know these two commands.
            lines = [line for line in dump.splitlines(True) if not line.startswith((b"\\restrict", b"\\unrestrict"))]
            return gzip.compress(b"".join(lines), mtime=0)
        with contextlib.closing(sqlite3.connect(self.folder / "blondie.db")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return gzip.compress((self.folder / "blondie.db").read_bytes(), mtime=0)


@contextlib.contextmanager
def on_sqlite(binary: Path) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder:
        yield Site(binary, Path(folder), None)


@contextlib.contextmanager
def on_postgres(binary: Path) -> Iterator[Site]:
    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(program: str, *words: str) -> None:
            command = [postgres_program(program), "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        control("initdb", "-U", "blondie", "--auth=trust", "-E", "UTF8", "--no-locale", "--no-sync")
        control("pg_ctl", "-o", f"-h 127.0.0.1 -k '' -p {port}", "-l", "log", "start")
        try:
            yield Site(binary, Path(folder), f"postgres://blondie@127.0.0.1:{port}/postgres")
        finally:
            control("pg_ctl", "stop")
