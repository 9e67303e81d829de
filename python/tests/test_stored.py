import runpy
import sys

import pandas as pd
import pytest

import blondie


def test_evolve_gives_the_command_lines_history(site):
    facts = blondie.evolve(
        "blondie-1999", "own", seed=3, generations=3, settings={"search.depth": 2, "network.hidden": [4]}
    )
    flags = ["--seed=3", "--generations=3", "--set=search.depth=2", "--set=network.hidden=4"]
    assert facts["digest"] == site.json("evolve", "blondie-1999", *flags)["digest"]
    assert blondie.evolve(name="own", generations=4)["generations"] == 4
    frame = pd.DataFrame(blondie.sql("SELECT generation, best_fitness, run, run FROM generation_history"))
    assert list(frame) == ["generation", "best_fitness", "run", "run_"] and frame["generation"].sum() == 16
    with pytest.raises(ValueError, match="read-only"):
        blondie.sql("DELETE FROM runs")


@pytest.mark.parametrize(
    ("name", "text"), [("with_pycma", "0."), ("with_optuna", "payoff"), ("my_heuristic", "score_low")]
)
def test_an_example_is_short_and_runs_again(site, monkeypatch, capsys, name, text):
    path = site.root / f"python/examples/{name}.py"
    assert len(path.read_text().splitlines()) < 40
    monkeypatch.setattr(sys, "argv", [name, "2"])
    printed = []
    for _ in range(2):
        runpy.run_path(str(path))
        printed.append(capsys.readouterr().out)
    assert text in printed[0] and printed[0] == printed[1]
