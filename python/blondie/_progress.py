"""Shows how far a long call is, on standard error."""

import json
import shutil
import sys
import time
import warnings
from typing import Any

# A call that is over sooner shows nothing.
QUIET_SECONDS = 1.0
# Where a line cannot be rewritten, as in a log file.
LINE_EVERY = 5.0


class Progress:
    """What one call tells its user. Its warnings wait for its end, so that they point to the user's own line."""

    def __init__(self, is_shown: bool, calls: int = 1) -> None:
        """The user's line is so many `calls` above the one that has this object."""
        self.calls = calls
        self.is_shown = is_shown and sys.stderr is not None
        self.rewrites = self.is_shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.due = time.monotonic() + (QUIET_SECONDS if self.rewrites else LINE_EVERY)
        self.width = 0
        self.warnings: list[str] = []
        self.kept: dict[str, Any] | None = None

    def show(self, done: float, line: str) -> None:
        if not self.is_shown or time.monotonic() < self.due:
            return
        self.due = time.monotonic() + (0.2 if self.rewrites else LINE_EVERY)
        text = f"{done:4.0%} {line}"
        if self.rewrites:
            text = text[: shutil.get_terminal_size((160, 24)).columns - 1]
            self.width = max(self.width, len(text))
        print(f"\r{text:{self.width}}" if self.rewrites else f"{text}\n", end="", file=sys.stderr, flush=True)

    def warn(self, sentence: str) -> None:
        self.warnings.append(sentence)

    def keep(self, results: str) -> None:
        self.kept = json.loads(results)

    def __enter__(self) -> "Progress":  # noqa: PYI034
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
        if error is not None and self.kept is not None:
            vars(error)["blondie_results"] = self.kept
        for sentence in self.warnings:
            warnings.warn(sentence, stacklevel=2 + self.calls)
