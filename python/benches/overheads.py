"""What small calls, long lists and waiting runs cost. Run it with each package that is to be compared.

python overheads.py [PDN]

It needs PettingZoo and Linux. It compares CMA-ES with pycma if `cma` is installed.
"""

import importlib
import importlib.util
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import numpy as np

import blondie
from blondie.pettingzoo import env

COMMAND = str(Path(sys.executable).with_name("blondie"))
TINY = {"population.parents": 2, "fitness.games": 1, "search.depth": 1, "curve.games": 2, "stop.generations": 1}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*words: str) -> float:
    return seconds(lambda: subprocess.run([COMMAND, *words], check=True, capture_output=True))


def serve(word: str) -> tuple[subprocess.Popen[bytes], int]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen([COMMAND, word, "--listen", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    time.sleep(2)
    return server, port


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def time_moves() -> None:
    boards = [blondie.Board()]
    for ply in range(1000):
        after = boards[-1].after(blondie.move(boards[-1], "random", seed=ply))
        boards.append(after if after.result is None else blondie.Board())
    blondie.evolve("blondie-1999", name="mine", generations=1, progress=False)
    blondie.Network(blondie.load("run:mine"), "blondie-1999").save("mine.safetensors")
    time.sleep(0.1)
    for player in ["champion", "run:mine", "file:mine.safetensors", "material", "master,nodes=150"]:
        began = time.perf_counter()
        for board in boards:
            blondie.move(board, player)
        print(f"a move of {player}: {1e6 * (time.perf_counter() - began) / len(boards):.0f} µs")


def time_steps() -> None:
    game, steps, spent = env(), 0, 0.0
    random = np.random.default_rng(1)
    while steps < 20_000:
        game.reset()
        for _ in game.agent_iter():
            began = time.perf_counter()
            seen, _, ended, cut, _ = game.last()
            spent += time.perf_counter() - began
            action = None if ended or cut else random.choice(np.flatnonzero(seen["action_mask"]))
            began = time.perf_counter()
            game.step(action)
            spent += time.perf_counter() - began
            steps += 1
    print(f"a step of PettingZoo, with its observation: {1e6 * spent / steps:.1f} µs")


def time_cma() -> None:
    settings = {"optimiser.kind": "cma", "cma.covariance": "full", "search.depth": 1, "curve.games": 0}
    blondie.evolve("blondie-1999", name="cma", generations=40, settings=settings, workers=1, progress=False)
    whole = blondie.sql("SELECT AVG(cpu_seconds) AS cpu FROM generation_history")[0]["cpu"]
    own = whole - blondie.sql("SELECT SUM(busy_seconds) AS busy FROM worker_activity")[0]["busy"] / 40
    print(f"a generation of full CMA-ES: {1e3 * own:.0f} ms of CPU, and {1e3 * whole:.0f} ms with its games at depth 1")
    if importlib.util.find_spec("cma"):
        strategy = importlib.import_module("cma").CMAEvolutionStrategy([0.0] * 1742, 0.1, {"popsize": 30, "verbose": -9})
        began = time.process_time()
        for _ in range(40):
            strategy.tell(strategy.ask(), list(np.random.default_rng().random(30)))
        print(f"  {own * 40 / (time.process_time() - began):.2f} of pycma's")


def time_waiting() -> None:
    server, port = serve("coordinator")
    runs = [blondie.Run(f"waits-{number}", "linear", coordinator=f"127.0.0.1:{port}") for number in range(100)]
    time.sleep(3)
    before = cpu_seconds(server.pid)
    time.sleep(10)
    threads = len(list(Path(f"/proc/{server.pid}/task").iterdir()))
    print(f"{len(runs)} runs that wait: {threads} threads, and {(cpu_seconds(server.pid) - before) / 10:.1%} of a core")
    server.terminate()
    server.wait()


def time_many_runs() -> None:
    Path("tiny.toml").write_text("seeds = 1000\npreset = 'linear'\n" + "".join(f"{k} = {v}\n" for k, v in TINY.items()))
    print(f"a study: {2000 / sum(command('study', 'tiny.toml', '--name', name) for name in 'ab'):.0f} runs a second")
    print(f"run list: {command('run', 'list'):.3f} s")
    server, port = serve("ui")
    before = cpu_seconds(server.pid)
    for _ in range(20):
        urllib.request.urlopen(f"http://127.0.0.1:{port}/api/runs").read()
    print(f"/api/runs: {1e3 * (cpu_seconds(server.pid) - before) / 20:.0f} ms of CPU")
    server.terminate()
    server.wait()


games = [str(Path(name).resolve()) for name in sys.argv[1:]]
for measure in [time_moves, time_steps, time_cma, time_waiting, time_many_runs]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for file in games:
        print(f"a policy's 3 seconds: {command('policy', 'train', file, '-o', 'a.safetensors', '--minutes', '0.05'):.1f} s")
