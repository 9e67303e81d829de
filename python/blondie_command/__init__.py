"""The `blondie` command, which is part of the compiled module.

It is outside the package `blondie`, so that a command and its workers start without importing numpy.
"""

import importlib.util
import shutil
import signal
import sys
from importlib.machinery import PathFinder
from pathlib import Path

# The words that start it in a child process. Nothing in the current folder can stand in for a module there.
COMMAND = [sys.executable, "-I", "-S", __file__]


def main(typed: list[str] | None = None) -> None:
    """Runs the command, and ends the process. `typed` is what the user has typed to start it."""
    spec = PathFinder.find_spec("_native", [str(Path(__file__).parents[1] / "blondie")])
    assert spec and spec.loader, "the package lacks its compiled module"
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    found = shutil.which("blondie")
    is_on_the_path = found is not None and Path(found).parent == Path(sys.argv[0]).parent
    native.command(COMMAND, typed or ["blondie" if is_on_the_path else sys.argv[0]], sys.argv[1:])


if __name__ == "__main__":
    main()
