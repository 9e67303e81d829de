import json
import signal
import subprocess
import threading

import pytest

import blondie

SLOW = """
import blondie, numpy, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell ignores it for what runs in the background.
candidates = numpy.random.default_rng(1).normal(0, 0.2, (4, 1742))
print("ready")
"""


@pytest.mark.parametrize(
    "call",
    [
        "blondie.Run('deep', 'blondie-1999', settings={'search.depth': 20}).evaluate(candidates)",
        "blondie.match('material,depth=20', 'material,depth=20')",
        "blondie.evolve('blondie-1999', settings={'search.depth': 20})",
        "blondie.sql('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n')",
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_for_ever(site, call):
    site.run("run", "start", "linear", "--generations=1")
    script = site.script(f"{SLOW}import threading\nthreading.Timer(0.5, print, ['working']).start()\n{call}")
    assert [script.stdout.readline(), script.stdout.readline()] == ["ready\n", "working\n"]
    script.send_signal(signal.SIGINT)
    assert script.communicate(timeout=60)[1].rstrip().endswith("KeyboardInterrupt")


def test_a_script_that_dies_holds_up_nobody_and_goes_on_later(site):
    calls = f"{SLOW}run = blondie.Run('mine', 'blondie-1999')\nprint(run.evaluate(candidates).tolist())\n"
    script = site.script(calls + "import time; time.sleep(60)")
    script.stdout.readline()
    payoffs = json.loads(script.stdout.readline())
    script.kill()
    assert site.json("run", "show", "mine")["waiting"] == "its next candidates have not been given"
    assert blondie.evolve("linear", generations=2, settings={"search.depth": 1})["state"] == "done"
    with blondie.Run("mine") as run:
        assert run.evaluate(site.candidates(4, run.size)).tolist() == payoffs
        run.evaluate(site.candidates(4, run.size, seed=2))
    assert site.json("run", "verify", "mine")["replayed"] == 2


def test_a_cluster_with_a_token_and_tls_gives_the_same_run_through_kills(site, postgres):
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    )
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    subprocess.run(f"openssl {request} {extensions}".split(), check=True, capture_output=True)
    port = site.free_port()
    url = f"https://127.0.0.1:{port}"
    serve = [
        "coordinator",
        f"--listen={port}",
        f"--database={postgres}",
        "--token=secret",
        "--tls-cert=cert.pem",
        "--tls-key=key.pem",
    ]
    work = ["worker", f"--coordinator={url}", "--token=secret", "--tls-ca=cert.pem"]
    coordinator = site.spawn(*serve)
    with pytest.raises(PermissionError, match="token"):
        blondie.Run("mine", coordinator=url, token="wrong", tls_ca="cert.pem")

    candidates, results = site.candidates(20, 1742), []
    with blondie.Run("mine", "blondie-1999", coordinator=url, token="secret", tls_ca="cert.pem") as run:
        call = threading.Thread(target=lambda: results.append(run.evaluate(candidates, games=50)), daemon=True)
        call.start()
        worker = site.spawn(*work)
        site.until(lambda: blondie.sql("SELECT * FROM game_history LIMIT 1", database=postgres))
        for process in [worker, coordinator]:
            process.kill()
            process.wait()
        site.spawn(*serve)
        site.spawn(*work)
        call.join(120)
    with blondie.Run("mine", "blondie-1999") as run:
        assert run.evaluate(candidates, games=50).tolist() == results[0].tolist()
    digest = "SELECT digest FROM generation_history"
    assert blondie.sql(digest, database=postgres) == blondie.sql(digest) != []


def test_a_coordinator_that_is_not_there_is_an_error(site):
    with pytest.raises(ConnectionError, match="cannot reach the coordinator"):
        blondie.Run("mine", coordinator=f"127.0.0.1:{site.free_port()}")
