"""Your own optimiser as an arm of a study."""

import time
from collections.abc import Iterator
from typing import Any

from ._arguments import PathLike
from ._run import Run
from ._sql import sql


def study_runs(study: str, arm: str, *, database: PathLike | None = None, **options: Any) -> Iterator[Run]:
    """Each unfinished run of an arm whose `optimiser.kind` is `outside`, once `blondie study` has begun it.

    Give each run `run.config["stop"]["generations"]` generations. The `options` are those of `Run`, such as `coordinator`.
    """
    given: set[str] = set()
    while True:
        rows = sql("SELECT * FROM study_runs WHERE study = ?", [study], database=database)
        own = [row for row in rows if row["arm"] == arm]
        if not own:
            arms = ", ".join(sorted({row["arm"] for row in rows}))
            raise ValueError(f"the study {study!r} has the arms {arms}" if arms else f"there is no study {study!r} yet")
        left = [row for row in own if row["state"] != "done" and row["run"] not in given]
        if not left:
            return
        begun = [row["run"] for row in left if row["state"] is not None]
        for name in begun:
            given.add(name)
            with Run(name, database=database, **options) as run:
                yield run
        if not begun:
            time.sleep(0.2)
