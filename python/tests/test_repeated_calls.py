"""What is kept between calls never shows in their results, and what waits takes no thread."""

import sys
import time
from pathlib import Path

import pytest

import blondie


def boards():
    board = blondie.Board()
    for _ in range(12):
        yield board
        board = board.after(blondie.move(board, "random"))


def moves(player):
    return [blondie.move(board, player) for board in boards()]


@pytest.mark.parametrize("player", ["champion", "master,nodes=300", "master,nodes=30000", "material", "policy"])
def test_a_move_depends_on_no_earlier_call(site, player):
    first = moves(player)
    assert [blondie.move(board, player) for board in reversed(list(boards()))] == first[::-1]
    # More spaces make another name, which starts afresh.
    assert [blondie.move(board, player + " " * place) for place, board in enumerate(boards(), 1)] == first


def test_a_name_follows_its_run_and_its_file(site):
    with blondie.Run("mine", "linear", progress=False) as run:
        seen = []
        for vector in site.candidates(3, run.size):
            run.evaluate([vector], against="random")
            site.run("export", "mine", "-o", "mine.safetensors")
            expected = moves(run.player(vector))
            for _ in range(2):
                assert moves("run:mine") == moves("file:mine.safetensors") == expected
                time.sleep(0.05)
            seen.append(expected)
    assert seen[0] != seen[1] != seen[2]
    Path("mine.safetensors").unlink()
    with pytest.raises((OSError, ValueError), match="mine.safetensors"):
        moves("file:mine.safetensors")


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_a_run_that_waits_gives_up_its_thread_and_then_goes_on(site):
    def drivers():
        return sum(name.read_text() == "driver\n" for name in Path("/proc/self/task").glob("*/comm"))

    def count_is_zero():
        try:
            return drivers() == 0
        except OSError:
            return False

    payoffs = []
    for name in ["rested", "hurried"]:
        with blondie.Run(name, "linear", progress=False) as run:
            for seed in [1, 2]:
                payoffs.append(run.evaluate(site.candidates(4, run.size, seed)).tolist())
                if name == "rested":
                    site.until(count_is_zero)
    assert payoffs[:2] == payoffs[2:]
    assert len({site.json("run", "show", name)["digest"] for name in ["rested", "hurried"]}) == 1
