"""The command that the wheel carries, on a machine with no compiler or any other program."""

import importlib.metadata
import json
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

SCRIPTS = Path(sys.executable).parent
RECIPE = ["evolve", "blondie-1999", "--set", "search.depth=2"]


@pytest.fixture(autouse=True)
def bare_path(site, monkeypatch):
    monkeypatch.setenv("PATH", str(SCRIPTS))


@pytest.mark.parametrize("command", [["blondie"], [sys.executable, "-m", "blondie"]])
def test_it_evolves_and_suggests_commands_that_work(command):
    # Neither the command nor its workers may import what lies in the current folder.
    if command == ["blondie"]:
        Path("signal.py").write_text("raise SystemExit(9)")
    done = subprocess.run([*command, *RECIPE, "--generations", "2"], capture_output=True, text=True, check=True)
    assert f"  {' '.join(command)} " in done.stdout + done.stderr
    refused = subprocess.run([*command, "evolve", "--seed"], capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and "Traceback" not in refused.stderr


def test_it_serves_the_pages_and_stops_on_ctrl_c(site):
    port = site.free_port()
    run = site.start("blondie", *RECIPE, "--listen", str(port), "--generations", "100000", stderr=subprocess.PIPE)
    assert any("Watch it" in line for line in run.stderr)
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/variants.json") as answer:
        assert "frisian" in json.load(answer)
    run.send_signal(signal.SIGINT)
    assert run.wait(60) == 130


def test_the_wheel_has_the_projects_licence(site):
    [licence] = [file for file in importlib.metadata.files("blondie") if file.name == "LICENSE"]
    assert licence.read_text() == (site.root / "LICENSE").read_text()
