"""Follows each guide as a reader would, and holds it to the output that it shows.

scripts/test-install.sh covers the installation, and test_manual.py the links.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MARK = "==== the next command ===="


def steps(page):
    """Each command of a page, with the lines that the page shows below it."""
    blocks = re.findall(r"```console\n(.*?)```", page, re.DOTALL)
    return [step.rstrip("\n").split("\n") for block in blocks for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]


def is_shown(lines, printed):
    """Whether the output is these lines, in which an ellipsis stands for any text."""
    pattern = "\n".join(".*?".join(map(re.escape, line.rstrip().split("…"))) for line in lines)
    return re.fullmatch(pattern, "\n".join(line.rstrip() for line in printed.strip("\n").split("\n")), re.DOTALL)


@pytest.mark.parametrize("guide", ["student", "club", "hobbyist", "researcher", "rules"])
def test_a_guide_prints_what_it_shows(site, monkeypatch, guide):
    page = (site.root / f"docs/guides/{guide}.md").read_text().replace("7424", str(site.free_port()))
    for content, name in re.findall(r"```(?:python|toml|text)\n([#%] (\S+)\n.*?)```", page, re.DOTALL):
        Path(name).write_text(content)

    # A server is stopped once it has printed its address, and whatever runs in the background at the end.
    serve = f"blondie ui --listen {site.free_port()} &>ui.log & until grep -qs http: ui.log; do sleep 0.1; done"
    commands = [serve if command == "blondie ui" else command for command, *_ in steps(page)]
    script = ["set -e", "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT"]
    script += [f"{command}\necho '{MARK}'" for command in commands]
    folders = [Path(site.binary).parent, Path(sys.executable).parent, os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("BLONDIE_TABLES", "tables")
    bash = ["timeout", "600", "bash", "-c", "\n".join(script)]
    shell = subprocess.run(bash, capture_output=True, text=True, check=False)
    assert shell.returncode == 0, shell.stderr

    shown = [(step, printed) for step, printed in zip(steps(page), shell.stdout.split(MARK), strict=False) if step[1:]]
    assert len(shown) >= 3
    assert not [f"$ {step[0]}{printed}" for step, printed in shown if not is_shown(step[1:], printed)]
