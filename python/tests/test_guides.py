"""Follows each guide as a reader would, the student's as it stands and the others at a small size.

scripts/test-install.sh covers their first step.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SMALLER = {
    r"(generations[ =]+)100": r"\g<1>3",
    r"(games[ =])(100|20)\b": r"\g<1>2",
    r"range\(60\)": "range(2)",
    r"seeds = 3": "seeds = 2",
    r"rating.every = 10": "rating.every = 1",
}


@pytest.mark.parametrize(
    ("guide", "file", "text"),
    [
        ("student", "both.png", "line       10-15 19x10 6x15x22"),
        ("researcher", "trial-study.svg", "too few seeds to tell"),
        ("hobbyist", "reviewed.pdn", "wins in "),
    ],
)
def test_a_guide_leads_to_its_result(site, monkeypatch, guide, file, text):
    path = site.root / f"docs/guides/{guide}.md"
    page = path.read_text()
    for link in re.findall(r"]\((?!https)([^)#]+)", page):
        assert (path.parent / link).exists(), link
    page = page[page.index("\n## 2.") :].replace("7424", str(site.free_port()))
    for pattern, smaller in SMALLER.items() if guide != "student" else []:
        page = re.sub(pattern, smaller, page)
    for content, name in re.findall(r"```(?:python|toml)\n(# (\S+)\n.*?)```", page, re.DOTALL):
        Path(name).write_text(content)

    # A server is stopped once it has printed its address, and whatever runs in the background at the end.
    serve = f"blondie ui --listen {site.free_port()} &>ui.log & until grep -qs http: ui.log; do sleep 0.1; done"
    commands = [serve if line == "blondie ui" else line for line in re.findall(r"^\$ (.*)", page, re.MULTILINE)]
    script = "\n".join(["set -e", "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT", *commands])
    folders = [Path(site.binary).parent, Path(sys.executable).parent, os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("BLONDIE_TABLES", "tables")
    shell = subprocess.run(["timeout", "600", "bash", "-c", script], capture_output=True, text=True, check=False)
    assert shell.returncode == 0, shell.stderr
    assert text in shell.stdout and Path(file).stat().st_size > 0
    rises = re.findall(r"(\w+): the parents' mean payoff goes from (\S+) to (\S+)", shell.stdout)
    rising = [run for run, first, last in rises if float(last) - float(first) > 0.5]
    assert rising == (["class", "larger"] if guide == "student" else []), rises
