"""How fast a judge in numpy plays, and how fast `values` judges, `positions` reads and `Games` steps.

python own_models.py [PDN]

Each is measured on one core. It compares `Games` with OpenSpiel's checkers if `open_spiel` is installed.
"""

import functools
import importlib.util
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import blondie


def rate(label: str, work: Callable[[], int]) -> float:
    began = time.perf_counter()
    pace = work() / (time.perf_counter() - began)
    print(f"{label}: {pace:,.0f} a second")
    return pace


def in_numpy(weights: NDArray[np.float32]) -> blondie.Searcher:
    first, second = weights[:1320].reshape(40, 33).T.copy(), weights[1320:1730].reshape(10, 41).T.copy()

    def judge(boards: NDArray[np.int8]) -> NDArray[np.float32]:
        inputs = boards.astype(np.float32)
        hidden = np.tanh(np.tanh(inputs @ first[:-1] + first[-1]) @ second[:-1] + second[-1])
        values: NDArray[np.float32] = hidden @ weights[1730:1740] + weights[1740] + weights[1741] * inputs.sum(axis=1)
        return values

    return blondie.Searcher(judge, depth=4)


def play(players: list[blondie.Player], threads: int | None) -> int:
    return int(blondie.match(players[0], players[1], 1000, openings="random", threads=threads, progress=False)["games"])


ROWS = np.arange(32) // 4
COLUMNS = np.arange(32) % 4 * 2 + 1 - ROWS % 2
UPPER, LOWER = np.nonzero((ROWS[:, None] + 1 == ROWS) & (abs(COLUMNS[:, None] - COLUMNS) == 1))
TABLES = 25 * np.arange(len(UPPER)) + 12
call_sizes: list[int] = []


def pairs(weights: NDArray[np.float32], boards: NDArray[np.int8]) -> NDArray[np.float32]:
    """A 2-tuple network, with a table for every two neighbouring squares."""
    call_sizes.append(len(boards))
    values: NDArray[np.float32] = weights[TABLES + (5 * boards[:, UPPER] + boards[:, LOWER])].sum(axis=1)
    values += boards.sum(axis=1, dtype=np.float32)
    return values


def evaluate(run: blondie.Run, against: str | None) -> int:
    """Five generations of 50 candidates with four games each."""
    for generation in range(5):
        run.evaluate(np.random.default_rng(generation).normal(0, 0.05, (50, run.size)), against, games=4)
    return 5 * len(run.games)


def show_calls() -> None:
    print(f"  a median of {statistics.median(call_sizes):.0f} boards a call")
    call_sizes.clear()


def step_games(variant: str) -> int:
    games = blondie.Games(1024, variant)
    for _ in range(1000):
        games.observe()
        games.step(games.sample())
    return 1000 * len(games)


def count_values(name: str, boards: NDArray[np.int8]) -> int:
    return sum(len(blondie.values(name, boards)) for _ in range(20))


def step_open_spiel() -> int:
    game = importlib.import_module("pyspiel").load_game("checkers")
    state = game.new_initial_state()
    for _ in range(30_000):
        state.observation_tensor()
        state.apply_action(random.choice(state.legal_actions()))
        state = game.new_initial_state() if state.is_terminal() else state
    return 30_000


vectors = np.random.default_rng(1).uniform(-0.2, 0.2, (2, 1742)).astype(np.float32)
native = rate("native games", lambda: play([blondie.Network(own, "blondie-1999") for own in vectors], 1))
own = rate("games in numpy", lambda: play([in_numpy(own) for own in vectors], None))
print(f"  {own / native:.2f} of the native ones")

steps = rate("steps on 8x8", lambda: step_games("english"))
rate("steps on 10x10", lambda: step_games("international"))
if importlib.util.find_spec("pyspiel"):
    print(f"  {steps / rate('steps of OpenSpiel', step_open_spiel):.0f} times as many on 8x8")

with tempfile.TemporaryDirectory() as folder:
    database = Path(folder, "blondie.db")
    settings = {"curve.games": 0}
    with blondie.Run("own", model=pairs, size=25 * len(UPPER), settings=settings, database=database, progress=False) as run:
        rate("games of a 2-tuple model in a run, against material", lambda: evaluate(run, "material"))
        show_calls()
        rate("games of a 2-tuple model in a run, against itself", lambda: evaluate(run, None))
        show_calls()
    weights = np.random.default_rng(1).normal(0, 0.05, run.size).astype(np.float32)
    deep = blondie.Searcher(lambda boards: pairs(weights, boards), depth=8)
    rate("games at depth 8, one at a time", lambda: blondie.match(deep, "material", 4, threads=1, progress=False)["games"])
    show_calls()
    blondie.evolve("self-play", generations=40, database=database, progress=False)
    rate("positions of a run", lambda: len(blondie.positions("run:self-play", database=database)["move"]))
    boards = blondie.positions("run:self-play", database=database)["boards"][:60_000]
for name in ["master", "champion"]:
    blondie.values(name, boards)
    rate(f"values of {name}", functools.partial(count_values, name, boards))
if sys.argv[1:]:
    rate("positions of the file", lambda: len(blondie.positions(sys.argv[1])["move"]))
