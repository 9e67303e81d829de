"""Queries, with their parameters."""

import math
import numbers
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _arguments, _native
from ._arguments import PathLike
from ._progress import Progress

Parameters = Sequence[object] | Mapping[str, object]

# A mark within quotes or a comment is none, and neither is a cast such as `::text`.
_MARKS = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?(?:\*/|\Z)|::|(?P<mark>\?|\$\d+|:[^\W\d]\w*)""", re.DOTALL)


def sql(query: str, parameters: Parameters | None = None, *, database: PathLike | None = None) -> list[dict[str, Any]]:
    """Runs one read-only query, and gives a dictionary for each row. `pandas.DataFrame` takes the list as it is.

    `parameters` is a list for the marks `?` or `$1`, or a dictionary for marks such as `:name`, on SQLite and Postgres alike. Each
    is a text, a number, a truth value or None.
    """
    pieces = [(query, None)] if parameters is None else _pieces(query, parameters)
    return _native.sql(Progress(False), pieces, _arguments.path(database))


def _pieces(query: str, parameters: Parameters) -> list[tuple[str, str | None]]:
    """The query as pieces of SQL, each with the text that follows it as a value, if any."""
    if isinstance(parameters, (str, bytes)):
        raise TypeError("parameters is a list or a dictionary, such as ['mine']")
    values: dict[object, object] = dict(parameters.items() if isinstance(parameters, Mapping) else enumerate(parameters, 1))
    pieces: list[tuple[str, str | None]] = []
    end, questions, used = 0, 0, set()
    for found in _MARKS.finditer(query):
        if (mark := found["mark"]) is None:
            continue
        questions += mark == "?"
        key = questions if mark == "?" else int(mark[1:]) if mark[0] == "$" else mark[1:]
        if key not in values:
            raise ValueError(f"the query's mark {mark} has no parameter")
        used.add(key)
        pieces += [(query[end : found.start()] + " ", None), _value(values[key]), (" ", None)]
        end = found.end()
    if not isinstance(parameters, Mapping) and len(used) < len(values):
        raise ValueError(f"there are {len(values)} parameters, and the query has marks for {len(used)}; a mark is ? or $1")
    return [*pieces, (query[end:], None)]


def _value(value: object) -> tuple[str, str | None]:
    if isinstance(value, str) and "\0" not in value:
        return "", value
    if value is None:
        return "NULL", None
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE", None
    if isinstance(value, numbers.Integral):
        return f"({int(value)})", None
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return f"({float(value)!r})", None
    raise ValueError(f"a parameter is a text without NUL, a finite number, a truth value or None, and not {value!r}")
