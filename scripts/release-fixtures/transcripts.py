"""Fills a database with a release, keeps it, and records what the release then answers on it.

A transcript is a list of steps. Each has a `command` or a `route`, the `answer`, and the keys whose values are `volatile`.
cli/tests/e2e/releases.rs takes the same steps with today's build.
"""

import contextlib
import gzip
import json
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from sites import Site, free_port, on_postgres, on_sqlite, wait_until

Step = dict[str, Any]


def sets(settings: str) -> str:
    return " ".join(f"--set {setting}" for setting in settings.split())


BLONDIE = "population.parents=2 fitness.games=1 search.depth=1 network.hidden=2 curve.every=50"
STRONG = "population.pairs=1 search.depth=2 search.early_depth=1 search.early_generations=90 network.hidden=2 rating.games=2"
LINEAR = "population.parents=2 fitness.games=1 search.depth=1 fitness.opponent=material,depth=1 curve.every=50"
SURROGATE = f"{LINEAR} surrogate.tail=12 surrogate.mutants=10 surrogate.adapt=1"
GENETIC = "population.size=4 population.hall=3 swiss.extra_rounds=0 network.history=1 network.hidden=2 curve.every=50"
MIXED = "network.hidden=2 search.depth=1 curve.every=50"
SELF_PLAY = "search.nodes=20 network.hidden=64,16 play.games=3 learn.samples=2 learn.batch=64 rating.games=2"
FROM = f"strong --from file:network.safetensors {sets('population.pairs=2 fitness.opponents=round-robin rating.games=2')}"

# Each run's name, arguments and generations. A preset's run goes past its first checkpoint.
RUNS = [
    ("blondie-1999", f"blondie-1999 {sets(BLONDIE)}", 102),
    ("blondie-2001", f"blondie-2001 {sets(BLONDIE + ' network.subsquares=7,8 fitness.pay_both=true')}", 102),
    ("strong", f"strong {sets(STRONG + ' update.momentum=0.5')}", 102),
    ("strong-10x10", f"strong-10x10 {sets(STRONG + ' network.inputs=signed')}", 102),
    ("linear", f"linear {sets(LINEAR)}", 102),
    ("linear-svm", f"linear-svm {sets(SURROGATE)}", 23),
    ("linear-elo", f"linear-svm {sets(SURROGATE + ' fitness.measure=elo fitness.games=2')}", 23),
    ("genetic-10x10", f"genetic-10x10 {sets(GENETIC)}", 102),
    ("cma-hall", f"blondie-1999 {sets(MIXED + ' optimiser.kind=cma population.size=4 fitness.opponents=hall-of-fame fitness.games=2')}", 102),
    ("plus-swiss", f"blondie-1999 {sets(MIXED + ' population.parents=2 fitness.opponents=swiss game.rules=tournament game.scores=true')}", 4),
    ("rated", f"linear {sets(LINEAR + ' rating.opponent=master,nodes=30,tables=3 rating.games=2 rating.every=2')}", 4),
    ("self-play-10x10", f"self-play-10x10 {sets(SELF_PLAY)}", 1),
    ("russian", f"strong {sets(STRONG + ' variant=russian rating.opponent=master,nodes=30 rating.every=2')}", 4),
    ("brazilian", f"blondie-1999 {sets(BLONDIE + ' variant=brazilian')}", 3),
    ("italian", f"linear {sets(LINEAR + ' variant=italian')}", 3),
    ("frisian", f"self-play-10x10 {sets(SELF_PLAY + ' variant=frisian')}", 1),
]
FORKS = [
    ("fork", f"strong --at 60 {sets('fitness.opponents=past-champions')}", 102),
    ("fork-smaller", f"linear-elo --at 21 {sets('population.parents=1')}", 24),
]
MATCHES = [
    "match file:network.safetensors material,depth=1 --games 8 --cluster --name match",
    "match mcts:policy.safetensors,simulations=3 random --games 40 --sprt 0,200 --cluster --name sequential",
    "tournament heuristic file:linear.safetensors --games 4 --cluster --name tournament",
]
STUDY = f"""seeds = 2
preset = "linear"
stop.generations = 3
{LINEAR.replace("curve.every=50", "grid.mutation.step=[0.05,0.1]").replace(" ", chr(10))}
"""
WEIGHTS = {"network": "strong", "spatial": "blondie-2001", "linear": "linear", "scorer": "genetic-10x10", "incremental": "self-play"}
POLICY = sets("network.inceptions=1 network.kernels=1 network.filters=1 network.highways=1 train.steps=60")
FROM_PYTHON = """
import blondie, numpy
with blondie.Run("python", settings={"search.depth": 1, "network.hidden": [2]}) as run:
    candidates = numpy.random.default_rng(1).normal(0, 0.1, (3, run.size))
    run.evaluate(candidates)
    run.evaluate(candidates, against="master,nodes=20")
    run.evaluate(candidates, pairings=[(0, 1), (2, 0)])

def weighted(weights, boards):
    return boards @ weights

with blondie.Run("model", model=weighted, size=32, settings={"search.depth": 1}) as run:
    candidates = numpy.random.default_rng(1).normal(0, 0.1, (3, run.size))
    run.evaluate(candidates, metrics={"sigma": 0.1})
    run.evaluate(candidates, against="random", parents=run.individuals)
"""
MEASURE = "measure plus-swiss --against master,nodes=30 --games 2 --every 2"
TIMES = ["seconds", "workers", "waiting"]


def cut_off(site: Site) -> None:
    """Kills a run when some games of its second generation or a later one are stored, and some are not."""
    unfinished = """SELECT 1 FROM game_history JOIN run_summary USING (run)
        WHERE run = 'cut' AND generations > 0 AND generation > generations"""
    settings = sets("population.parents=3 fitness.games=3 search.depth=8 network.hidden=4 curve.games=1")
    while True:
        with site.running(f"evolve blondie-1999 --name cut --workers 1 {settings}") as evolve:
            wait_until(lambda: site.rows(unfinished))
            evolve.send_signal(signal.SIGKILL)
        if site.rows(unfinished):
            return
        site.run("run delete cut --yes")


def self_play(site: Site) -> None:
    """Its networks are large. So only the run on SQLite reaches a checkpoint, and that keeps only its last champion."""
    site.run(f"evolve self-play {sets(SELF_PLAY)} --generations {2 if site.url else 51}")
    if not site.url:
        with contextlib.closing(sqlite3.connect(site.folder / "blondie.db", isolation_level=None)) as database:
            database.execute("DELETE FROM champions WHERE generation < 51 AND run_id = (SELECT id FROM runs WHERE name = 'self-play')")
            database.execute("VACUUM")


def fill(site: Site, python: Path) -> None:
    site.run("tables build 3")
    self_play(site)
    subprocess.run([python, "-c", FROM_PYTHON], cwd=site.folder, env=site.environment, check=True)
    for name, arguments, generations in RUNS:
        site.run(f"evolve {arguments} --name {name} --generations {generations}")
    for name, arguments, generations in FORKS:
        site.run(f"run fork {arguments} --name {name} --generations {generations}")
        site.run(f"evolve --name {name}")
    site.run(MEASURE)
    for kind, run in WEIGHTS.items():
        site.run(f"export {run} -o {kind}.safetensors")
    site.run("export model -o model.safetensors")
    site.run("run export fork-smaller -o run.blondie")
    site.run("export strong --generation 1-20 -o games.pdn")
    site.run(f"policy train games.pdn -o policy.safetensors {POLICY}")
    site.run(f"evolve {FROM} --name from --generations 3")
    (site.folder / "study.toml").write_text(STUDY)
    site.run("study study.toml")
    port = free_port()
    with site.running(f"coordinator --listen {port}"), site.running(f"worker --coordinator 127.0.0.1:{port}"):
        for line in MATCHES:
            site.run(line)
    cut_off(site)
    # The tests start without these files. In the transcript, a later file of the same name would get a number.
    for written in [*site.folder.glob("*.svg"), *site.folder.glob("?" * 64 + "*.safetensors")]:
        written.unlink()
    # The killed coordinator's lease and its attendance of the run both run out.
    wait_until(lambda: site.rows("SELECT 1 FROM run_summary") and "no coordinator" in site.run("run show cut"))


def command(site: Site, line: str, volatile: list[str] | None = None) -> Step:
    return {"command": line, "answer": json.loads(site.run(f"{line} --json")), "volatile": volatile or []}


def text(site: Site, line: str) -> Step:
    return {"command": line, "text": site.run(line)}


def query(site: Site, sql: str) -> Step:
    return command(site, f"sql {shlex.quote(sql)}")


def views(site: Site) -> list[Step]:
    catalogue = "pg_views WHERE schemaname = 'public'" if site.url else "sqlite_master WHERE type = 'view'"
    steps = []
    for row in site.rows(f"SELECT {'viewname' if site.url else 'name'} AS name FROM {catalogue} ORDER BY 1"):
        header = text(site, f"sql 'SELECT * FROM {row['name']} LIMIT 0' --format csv")
        order = ", ".join(str(place + 1) for place in range(header["text"].count(",") + 1))
        steps.append({"command": header["command"], "columns": header["text"].strip()})
        steps.append(query(site, f"SELECT * FROM {row['name']} ORDER BY {order}"))
    return steps


def routes(site: Site) -> list[Step]:
    port = free_port()
    game = {"variant": "english", "fen": "", "moves": ["11-15"], "white": False, "options": "depth=2", "seed": 1}
    requests: list[tuple[str, Any]] = [
        ("runs", None),
        ("workers", None),
        ("study?study=study", None),
        ("curves?run=strong", None),
        ("curves?run=linear", None),
        ("generation?run=genetic-10x10&generation=102", None),
        ("games?run=blondie-1999&generation=50", None),
        ("ancestry?run=linear&generation=9&individual=20", None),
        ("heat?run=blondie-2001&generation=9", None),
        ("replay?run=strong&generation=9&game=1", None),
        ("play", {**game, "wish": "reply", "player": "champion"}),
        ("play", {**game, "wish": "reply", "player": "", "run": "strong", "generation": 7}),
    ]

    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def ask(path: str, body: Any) -> Step:
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"http://127.0.0.1:{port}/api/{path}", data, {"content-type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            # A replay's values come from a search against the clock.
            return {"route": f"/api/{path}", "body": body, "answer": json.load(answer), "volatile": ["value"]}

    with site.running(f"ui --listen {port}"):
        wait_until(is_listening)
        return [ask(path, body) for path, body in requests]


def on_the_database(site: Site) -> list[Step]:
    """First the steps that only read, and then those that go on with the runs."""
    runs = json.loads(site.run("run list --json"))
    steps = [*views(site), *routes(site), command(site, "run list")]
    for run in runs:
        steps += [command(site, f"run {verb} {shlex.quote(run['run'])}") for verb in ["show", "verify"]]
    steps += [command(site, line) for line in MATCHES]
    steps.append(command(site, "study study.toml"))
    steps.append(text(site, "export fork --generation 61 -o -"))
    steps.append(command(site, "analyse run:linear-svm@7"))
    for run in runs:
        if run["method"] != "match" and run["run"] not in ["python", "model"] and "/" not in run["run"]:
            steps.append(command(site, f"evolve --name {run['run']} --generations {run['generations'] + 2}", TIMES))
    steps += [text(site, f"run start {FROM} --name again"), text(site, "run pause again")]
    steps.append(text(site, f"run fork linear --at 101 --name late {sets('population.parents=3')} --generations 104"))
    steps.append(command(site, "evolve --name late", TIMES))
    steps.append(query(site, "SELECT run, generation, digest FROM generation_history ORDER BY 1, 2"))
    steps.append(query(site, "SELECT run, generation, individual, score FROM championship_history ORDER BY 1, 2, rank"))
    # A checkpoint ends with its hash.
    ending = "substr(c.state, length(c.state) - 31) AS hash"
    steps.append(query(site, f"SELECT name, generation, {ending} FROM checkpoints c JOIN runs ON id = run_id ORDER BY 1, 2"))
    return steps


def flags(site: Site, path: str = "") -> list[Step]:
    """Each command's flags, from its help."""
    page = site.run(f"{path} --help")
    steps = [{"command": f"{path} --help", "flags": re.findall(r"^ +(?:-\w, )?(--[\w-]+)", page, re.MULTILINE)}]
    listed = page.partition("Commands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        if name != "help":
            steps += flags(site, f"{path} {name}")
    return steps


def on_the_files(site: Site) -> list[Step]:
    """The commands that need no stored run."""
    steps = flags(site)
    steps += [command(site, f"analyse file:{kind}.safetensors", ["nodes_per_second"]) for kind in [*WEIGHTS, "policy"]]
    steps.append(command(site, "tables probe --fen W:WK14,K15:BK20"))
    rates = ["kernel", "moves_per_second", "games_per_second", "evaluations_per_second", "games", "moves"]
    steps.append(command(site, "bench --seconds 0.01 --kernel", [*rates, "cpu_seconds", "kernel_alone"]))
    steps.append(command(site, "match champion,depth=2 policy,sample --games 20 --sprt 0,20"))
    steps.append(command(site, "match champion,depth=1 file:scorer.safetensors --games 4"))
    steps.append(command(site, "tournament random mcts,simulations=2,value=file:linear.safetensors --games 2"))
    steps.append(command(site, "policy eval policy.safetensors games.pdn --all"))
    # Training repeats only on one kind of CPU.
    shares = ["seconds", "top1", "top2", "top3", "top5", "top10"]
    steps.append(command(site, f"policy train games.pdn -o new.safetensors {POLICY}", shares))
    reinforce = sets("reinforce.rounds=1 reinforce.games=4")
    steps.append(command(site, f"policy reinforce policy.safetensors -o better.safetensors {reinforce}", shares))
    steps += [text(site, line) for line in ["pdn check games.pdn", "moves", "perft 5 --variant international"]]
    steps.append(text(site, "run import run.blondie --database imported.db"))
    steps.append(command(site, "run verify fork-smaller --database imported.db"))
    for variant in ["english", "international", "russian", "brazilian", "italian", "frisian"]:
        steps.append(command(site, f"match master,nodes=100 champion,depth=1 --variant {variant} --games 2"))
    for preset in re.findall(r"[\w-]+", site.run("evolve --help").partition("A preset (")[2].partition(")")[0]):
        steps.append(text(site, f"run start {preset} --database presets.db"))
        steps.append(command(site, f"run show {preset} --database presets.db"))
    return steps


def save(path: Path, steps: list[Step]) -> None:
    path.write_bytes(gzip.compress(json.dumps(steps).encode(), mtime=0))


def record(binary: Path, python: Path, fixtures: Path) -> None:
    with on_postgres(binary) as site:
        fill(site, python)
        (fixtures / "postgres.sql.gz").write_bytes(site.snapshot())
        save(fixtures / "postgres.json.gz", on_the_database(site))
    with on_sqlite(binary) as site:
        fill(site, python)
        (fixtures / "sqlite.db.gz").write_bytes(site.snapshot())
        (fixtures / "files").mkdir()
        for name in [*(f"{kind}.safetensors" for kind in [*WEIGHTS, "policy", "model"]), "games.pdn", "study.toml", "run.blondie"]:
            shutil.copy(site.folder / name, fixtures / "files")
        shutil.copytree(site.folder / "tables", fixtures / "files/tables")
        save(fixtures / "sqlite.json.gz", on_the_database(site))
        save(fixtures / "files.json.gz", on_the_files(site))
