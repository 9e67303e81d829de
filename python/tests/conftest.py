"""Each test works in an empty folder. BLONDIE names the command, which some of them run beside the package."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("BLONDIE", str(ROOT / "target/release/blondie"))

# A shell has its background jobs ignore Ctrl-C, and the scripts that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Site:
    root = ROOT
    binary = BINARY

    def __init__(self):
        self.processes = []

    def run(self, *arguments):
        return subprocess.run([BINARY, *arguments], check=True, capture_output=True, text=True, timeout=120).stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def start(self, *command, **options):
        self.processes.append(subprocess.Popen(command, text=True, **options))
        return self.processes[-1]

    def spawn(self, *arguments):
        return self.start(BINARY, *arguments, stderr=subprocess.DEVNULL)

    def script(self, code):
        return self.start(sys.executable, "-u", "-c", code, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def free_port(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    def until(self, holds):
        for _ in range(1200):
            if holds():
                return
            time.sleep(0.05)
        pytest.fail("waited for a minute")

    def candidates(self, count, size, seed=1):
        return np.random.default_rng(seed).normal(0, 0.2, (count, size))


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["DATABASE_URL", "BLONDIE_TOKEN", "BLONDIE_TOKEN_FILE", "BLONDIE_TLS_CA"]:
        monkeypatch.delenv(name, raising=False)
    site = Site()
    yield site
    for process in site.processes:
        process.kill()
        process.communicate()


@pytest.fixture
def postgres(site):
    """The URL of a server of the test's own."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs, port = Path(found).resolve().parent, site.free_port()
    with tempfile.TemporaryDirectory() as folder:
        # Postgres refuses to run as root.
        owner = {"user": "nobody"} if os.geteuid() == 0 else {}
        if owner:
            shutil.chown(folder, **owner)
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **owner}
        subprocess.run([programs / "initdb", "-D", "data", "-U", "blondie", "--no-sync"], check=True, **quiet)
        serve = [programs / "postgres", "-D", "data", "-p", str(port), "-k", folder, "-h", "127.0.0.1"]
        ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]

        def start():
            site.postgres = site.start(*serve, **quiet)
            site.until(lambda: subprocess.run(ready, check=False).returncode == 0)

        site.start_postgres = start
        start()
        yield f"postgres://blondie@127.0.0.1:{port}/postgres"
        site.postgres.send_signal(signal.SIGQUIT)
        site.postgres.wait()
