"""A SQLite file is safe beside Python's own sqlite3, and across a fork."""

import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest

import blondie

SHALLOW = {"search.depth": 1, "curve.games": 0}
START = """
import os, sys, shutil, sqlite3, numpy, blondie
def opened(name):
    return blondie.Run(name, "linear", settings={"search.depth": 1}, workers=1, progress=False)
def step(run):
    run.evaluate(numpy.random.default_rng(run.generation).normal(0, 0.1, (4, run.size)), against="random")
"""


def look():
    with closing(sqlite3.connect("blondie.db")) as own:
        return own.execute("SELECT COUNT(*) FROM generation_history").fetchone()[0]


def generations(site, run):
    assert site.run("sql", "SELECT * FROM pragma_integrity_check", "--format=csv").split()[-1] == "ok"
    return int(site.run("sql", f"SELECT generations FROM run_summary WHERE run = '{run}'", "--format=csv").split()[-1])


def holders():
    found = subprocess.run(["pgrep", "-P", str(os.getpid()), "-f", "sqlite-holder"], capture_output=True, check=False)
    return [int(number) for number in found.stdout.split()]


@pytest.mark.parametrize("closes", ["", "shutil.copy('blondie.db', 'copy.db'); shutil.copy('blondie.db-shm', 'copy')"])
def test_every_generation_that_was_returned_is_stored_after_the_script_has_opened_the_file_and_died(site, closes):
    script = site.script(f"""{START}
run = opened("mine")
for _ in range(6):
    step(run)
    {closes}
    own = sqlite3.connect("blondie.db")
    assert own.execute("SELECT COUNT(*) FROM generation_history").fetchone() == (run.generation,)
    own.close()
os._exit(0)
""")
    assert script.communicate(timeout=60)[1] == "" and generations(site, "mine") == 6


def test_evolve_on_a_thread_loses_nothing_to_sqlite3(site):
    blondie.evolve("linear", generations=1, settings=SHALLOW)
    thread = threading.Thread(target=lambda: blondie.evolve("linear", generations=20, settings=SHALLOW))
    thread.start()
    seen = []
    while thread.is_alive():
        seen.append(look())
        shutil.copy("blondie.db", "copy.db")
        thread.join(0.02)
    assert seen == sorted(seen) and len(seen) > 1 and generations(site, "linear") == look() == 20
    site.run("run", "verify", "linear")


def test_no_call_takes_the_locks_of_the_scripts_own_connection(site):
    blondie.evolve("linear", generations=2, settings=SHALLOW)
    with closing(sqlite3.connect("blondie.db")) as own:
        own.execute("SELECT * FROM run_summary").fetchall()
        blondie.sql("SELECT 1")
        blondie.load("run:linear")
        blondie.positions("run:linear")
        blondie.measure("linear", "random", games=2)
        site.run("evolve", "--name=linear", "--generations=4")
        assert Path("blondie.db-wal").exists()
        assert own.execute("SELECT generations FROM run_summary").fetchone() == (4,)
    assert generations(site, "linear") == 4


def test_a_closed_run_leaves_one_whole_file_and_a_killed_holder_only_delays_a_call(site):
    with blondie.Run("mine", "linear", settings=SHALLOW) as run:
        run.evaluate(site.candidates(4, run.size))
        [holder] = holders()
        os.kill(holder, signal.SIGKILL)
        run.evaluate(site.candidates(4, run.size, seed=2))
    assert sorted(path.name for path in Path().iterdir()) == ["blondie.db"] and generations(site, "mine") == 2


def test_a_forked_child_has_a_run_of_its_own_and_ends_normally_without_harming_its_parents(site):
    script = site.script(f"""{START}
parent = opened("parent")
step(parent)
child = os.fork()
if child == 0:
    with opened("child") as run:
        step(run)
    del parent
    sys.exit(0)
assert os.waitpid(child, 0)[1] == 0
step(parent)
child = os.fork()
if child == 0:
    with opened("later") as run:
        for _ in range(5):
            step(run)
    sys.exit(0)
parent.close()
assert os.waitpid(child, 0)[1] == 0
""")
    assert script.communicate(timeout=90)[1] == "" and script.returncode == 0
    assert [generations(site, run) for run in ["parent", "child", "later"]] == [2, 1, 5]


def test_a_run_keeps_its_database_when_the_script_changes_its_folder(site, monkeypatch, capfd, recwarn):
    blondie.evolve("linear", "rival", generations=1, settings=SHALLOW)
    with blondie.Run("mine", "strong", settings={"search.depth": 2, "rating.every": 0}) as run:
        Path("elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        run.evaluate(site.candidates(2, run.size), against="run:rival")
    assert list(Path().iterdir()) == [] and capfd.readouterr().err == "" and len(recwarn) == 0
    monkeypatch.chdir("..")
    assert generations(site, "mine") == 1


def test_positions_in_pieces_wait_for_a_server_that_is_away(site, postgres):
    blondie.evolve("linear", generations=1, settings=SHALLOW, database=postgres)
    whole = blondie.positions("run:linear", database=postgres)
    pieces = blondie.positions_in_pieces("run:linear", 500, database=postgres)
    site.postgres.send_signal(signal.SIGINT)
    site.postgres.wait()
    restart = threading.Timer(1, site.start_postgres)
    restart.start()
    assert sum(len(piece["ply"]) for piece in pieces) == len(whole["ply"]) > 500
    restart.join()


def test_only_a_call_that_needs_the_database_fails_in_a_deleted_folder(tmp_path, monkeypatch):
    expected = blondie.move(blondie.Board(), "champion")
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()
    assert blondie.move(blondie.Board(), "champion") == expected
    with pytest.raises(ValueError, match="there is no database at blondie.db"):
        blondie.sql("SELECT 1")
