"""Makes the fixtures that hold a release: python3 scripts/release-fixtures/make.py COMMIT

It builds that commit in a temporary folder, and writes cli/tests/releases/COMMIT/. It needs Postgres's programs.
It is written for the latest release, so a new one may need changes here and in wire.rs.
With --checkout it uses a clone of that commit that is there already, and the builds in it.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import transcripts

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def cargo(checkout: Path, *words: str) -> str:
    return subprocess.run(["cargo", *words], cwd=checkout, check=True, stdout=subprocess.PIPE, text=True).stdout


def example(checkout: Path, name: str, source: str) -> None:
    folder = checkout / "cli/examples"
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.rs").write_text(source)


def make(checkout: Path, fixtures: Path) -> None:
    shutil.rmtree(fixtures, ignore_errors=True)
    fixtures.mkdir(parents=True)
    cargo(checkout, "build", "--release", "--locked")
    python = checkout / "target/fixtures/bin/python"
    subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", checkout / "python"], check=True)
    transcripts.record(checkout / "target/release/blondie", python, fixtures)

    example(checkout, "wire", (HERE / "wire.rs").read_text())
    (fixtures / "wire.txt").write_text(cargo(checkout, "run", "--release", "--locked", "--example", "wire"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--checkout", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checkout = arguments.checkout or Path(scratch)
        if not arguments.checkout:
            subprocess.run(["git", "clone", "--quiet", ROOT, checkout], check=True)
        subprocess.run(["git", "checkout", "--quiet", arguments.commit], cwd=checkout, check=True)
        make(checkout.resolve(), ROOT / "cli/tests/releases" / arguments.commit)


if __name__ == "__main__":
    main()
