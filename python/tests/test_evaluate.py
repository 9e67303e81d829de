import re
import runpy
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import blondie

QUICK = {"preset": "blondie-1999", "settings": {"search.depth": 2}}
GAMES = "SELECT COUNT(*) AS games FROM game_history WHERE purpose = 'selection'"


def test_each_call_is_a_generation_that_every_command_reads(site):
    with blondie.Run("mine", **QUICK) as run:
        candidates = site.candidates(3, run.size) / 20
        candidates[:, -1] = [-1, 1, -1]
        payoffs = run.evaluate(candidates, against="random", games=6)
        assert run.size == 1742 and payoffs[1] > 0.5 > -0.5 > max(payoffs[0], payoffs[2])
        assert run.games[6:8, :2].tolist() == [[1, -1], [-1, 1]]
        assert run.evaluate(candidates[1:2], against="champion,depth=1").shape == (1,)
    rows = blondie.sql("SELECT games, champion, best_fitness FROM generation_history ORDER BY generation")
    assert rows[0] == {"games": 18, "champion": 2, "best_fitness": payoffs[1]} and len(rows) == 2
    assert site.json("run", "show", "mine")["state"] == "done"
    assert site.json("run", "verify", "mine")["replayed"] == 2
    site.run("plot", "mine", "-o", "mine.svg")
    site.run("export", "mine", "--individual=3", "-o", "third.safetensors")
    assert Path("mine.svg").stat().st_size > 0
    assert blondie.load("file:third.safetensors") == pytest.approx(candidates[2], abs=1 / 8192)
    assert blondie.load("run:mine@1") == pytest.approx(candidates[1], abs=1 / 8192)


def test_the_vector_is_laid_out_as_the_manual_says(site):
    site.run("export", "champion", "-o", "champion.safetensors")
    tensors = load_file("champion.safetensors")
    layers = [np.column_stack([tensors[f"layers.{n}.weight"], tensors[f"layers.{n}.bias"]]).ravel() for n in range(2)]
    assert blondie.load("champion").tolist() == [*np.concatenate(layers), *tensors["piece_difference"]]


def test_a_loaded_network_plays_as_itself():
    with blondie.Run("mine", "strong", network="champion") as run:
        assert run.king == blondie.king_value("champion")
        run.evaluate([blondie.load("champion")], against="champion", games=10)
        assert run.games[::2, 2].tolist() == run.games[1::2, 2].tolist()


def test_candidates_play_each_other_or_in_listed_pairings(site):
    with blondie.Run("mine", **QUICK) as run:
        candidates = site.candidates(5, run.size)
        payoffs = run.evaluate(candidates, games=4)
        first, second, outcome = run.games.T
        assert sorted(zip(first, second)) == [(a, b) for a in range(5) for b in range(5) if a != b]
        assert payoffs.tolist() == [(outcome[first == n].sum() - outcome[second == n].sum()) / 8 for n in range(5)]
        payoffs = run.evaluate(candidates, pairings=[(3, 0), (3, 1)], games=2)
        assert run.games[:, :2].tolist() == [[3, 0], [0, 3], [3, 1], [1, 3]]
        assert np.isnan(payoffs).tolist() == [False, False, True, False, True]


def test_any_array_repeats_a_run_without_playing_and_other_candidates_are_refused(site):
    candidates = site.candidates(4, 1742)
    with blondie.Run("mine", **QUICK) as run:
        payoffs = run.evaluate(candidates, against="material,depth=1", games=4)
    strided = np.repeat(candidates, 2, axis=1)[:, ::2]
    for same in [
        candidates.tolist(),
        candidates.astype(np.float32),
        np.asfortranarray(candidates),
        strided,
        iter(candidates),
    ]:
        with blondie.Run("mine", workers=0) as run:
            assert run.evaluate(same, against="material,depth=1", games=4).tolist() == payoffs.tolist()
    with blondie.Run("mine", workers=0) as run:
        for other, games in [(-candidates, 4), (candidates, 2)]:
            with pytest.raises(ValueError, match="generation 1 .* has other candidates or other games"):
                run.evaluate(other, against="material,depth=1", games=games)
    with pytest.raises(ValueError, match="`seed` is 1, not 2"):
        blondie.Run("mine", seed=2)
    assert blondie.sql(GAMES) == [{"games": 16}]
    with blondie.Run("mine", append=True) as run:
        run.evaluate(-candidates)
        assert run.generation == 2


def test_a_wrong_call_names_its_cause_and_stores_nothing(site):
    with blondie.Run("mine", "linear") as run:
        good = site.candidates(3, run.size)
        for value in [np.nan, np.inf, 8.01, -1e300]:
            bad = good.copy()
            bad[2, 7] = value
            with pytest.raises(ValueError, match="candidate 2: weight 7 is"):
                run.evaluate(bad)
        for candidates, options, cause in [
            ([good[0], good[1][:-1]], {}, r"candidate 1: its shape is \(32,\)"),
            (good[0], {}, r"candidate 0: .*\[n, 33\]"),
            (good + 1j, {}, "candidate 0"),
            ([], {}, "no candidates"),
            (good[:1], {}, "name an opponent"),
            (good, {"king": [1, 2, 9]}, "candidate 2: the king value"),
            (good, {"games": 0}, "games must be from 1"),
            (good, {"games": 10_001}, "from 1 to 10000"),
            (good, {"pairings": [(0, 3)]}, "pairing 0 is"),
            (good, {"pairings": [(0, -1)]}, "pairs of places"),
            (good, {"against": "hub:true"}, "never runs on workers"),
            (good, {"against": "material,move-time=1"}, "repeatable"),
            (np.zeros((10_001, 33)), {}, "at most 10000 candidates"),
        ]:
            with pytest.raises(ValueError, match=cause):
                run.evaluate(candidates, **options)
        with pytest.raises(TypeError, match="cannot play on workers"):
            run.evaluate(good, against=min)
        run.evaluate(good)
        assert run.generation == 1
    with pytest.raises(ValueError, match="closed"):
        run.evaluate(good)


def test_settings_that_cannot_hold_are_named():
    with pytest.raises(ValueError, match="takes no candidates"):
        blondie.Run("mine", "self-play")
    with pytest.raises(ValueError, match="did you mean `search.depth`"):
        blondie.Run("mine", settings={"search.dept": 2})
    with pytest.warns(UserWarning, match="`start.from` is ignored"):
        blondie.Run("mine", settings={"start.from": "file:missing"}).close()


def test_other_threads_run_during_a_call(site):
    with blondie.Run("mine", workers=0, **QUICK) as waiting:
        call = threading.Thread(target=waiting.evaluate, args=[site.candidates(2, waiting.size)])
        call.start()
        site.until(lambda: blondie.sql("SELECT * FROM inputs"))
        site.spawn("worker", "--coordinator", waiting.url)
        call.join()
        assert waiting.generation == 1


def test_parents_metrics_and_the_figures_of_games_are_stored(site):
    def go(seconds):
        with blondie.Run("mine", "linear", settings={"curve.games": 0}) as run:
            run.evaluate(site.candidates(2, run.size), metrics={"seconds": seconds})
            founders = run.individuals
            for wrong, text in [
                ({"parents": [1, 3]}, "3 is none"),
                ({"parents": [1]}, "for each candidate"),
                ({"metrics": {"diversity": 1}}, "already"),
                ({"metrics": {"cover": float("nan")}}, "finite"),
            ]:
                with pytest.raises(ValueError, match=text):
                    run.evaluate(site.candidates(2, run.size, 2), **wrong)
            run.evaluate(site.candidates(2, run.size, 2), "random", 6, parents=[founders, [2, 0]], metrics={"it's": 2})
            return run

    run = go(0.5)
    assert run.individuals.tolist() == go(0.7).individuals.tolist() == [3, 4]
    rows = blondie.sql("SELECT parent, second_parent FROM individual_history WHERE generation = 2 ORDER BY individual")
    assert [list(row.values()) for row in rows] == [[1, 2], [2, None]]
    rows = blondie.sql("SELECT name, value FROM metric_history WHERE name <> 'diversity' ORDER BY generation")
    assert [list(row.values()) for row in rows] == [["seconds", 0.5], ["it's", 2]]

    data = blondie.positions("run:mine@2")
    assert np.bincount(data["game"])[1:].tolist() == run.figures["plies"].tolist()
    for game, (captures, kings) in enumerate(zip(run.figures["captures"], run.figures["kings"], strict=True)):
        board = blondie.Board()
        crowned = {"black": 0, "white": 0}
        for action in data["move"][data["game"] == game + 1]:
            side, board = board, board.after(board.actions()[action])
            crowned[side.turn] += int((board.cells() == -2).sum() - (side.cells() == 2).sum())
        assert kings.tolist() == list(crowned.values())
        assert captures.tolist() == [12 - sum(own in side for own in board.pieces.values()) for side in ["wW", "bB"]]
    site.run("run", "verify", "mine")


def test_an_optimiser_is_an_arm_of_a_study(site):
    page = (site.root / "docs/studies.md").read_text()
    for content, name in re.findall(r"```(?:python|toml)\n(# (mine\.\w+)\n.*?)```", page, re.DOTALL):
        Path(name).write_text(content.replace("generations = 30", "generations = 3"))
    study = site.start(site.binary, "study", "mine.toml", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    study.stderr.readline()
    runpy.run_path("mine.py")
    study.communicate(timeout=120)
    rows = blondie.sql("SELECT arm, state, generations FROM study_runs ORDER BY arm")
    assert study.returncode == 0 and [list(row.values()) for row in rows[::3]] == [
        ["mine", "done", 3],
        ["plus", "done", 3],
    ]
    assert len(blondie.sql("SELECT * FROM study_summary")) == 2
