"""Python's values in the forms that the compiled part takes."""

import functools
import json
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

PathLike = str | os.PathLike[str]
Settings = Mapping[str, Any]


class VariantName(str):
    """The name of a variant from a file. It carries the rules, so it stays valid when the file changes."""

    rules: str


def path(given: PathLike | None) -> str | None:
    return None if given is None else os.fspath(given)


def name_of(function: object) -> str:
    named = function.func if isinstance(function, functools.partial) else function
    return str(getattr(named, "__name__", type(named).__name__))


def addresses(given: str | Sequence[str] | None) -> list[str]:
    return given.split(",") if isinstance(given, str) else list(given or ())


def layout(
    preset: PathLike | None, texts: list[str], network: str | None, database: PathLike | None
) -> dict[str, object]:
    """What gives a vector of weights its layers and its search."""
    return {"preset": path(preset), "settings": texts, "network": network, "database": path(database)}


def count(name: str, value: int | None, most: int, least: int = 1) -> int | None:
    """A whole number within its range, if one is given."""
    if value is not None and not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


def boards(given: ArrayLike) -> NDArray[np.int8]:
    """Boards of the shape [n, squares], in whatever type of number they come."""
    numbers = np.asarray(given)
    if numbers.ndim != 2 or numbers.dtype.kind not in "iuf":
        raise ValueError(f"the boards are {numbers.dtype} of the shape {numbers.shape}; give numbers of the shape [n, squares]")
    if numbers.dtype != np.int8 and not np.isin(numbers, range(-2, 3)).all():
        raise ValueError("each square of a board is -2, -1, 0, 1 or 2")
    return numbers.astype(np.int8, copy=False)


def settings(given: Settings | None, section: str = "") -> list[str]:
    """Each setting as `--set` takes it. A section may be a dictionary of its own, and None is no setting."""
    texts = []
    for key, value in (given or {}).items():
        if isinstance(value, Mapping):
            texts += settings(value, f"{section}{key}.")
        elif value is not None:
            given_value = value.rules if isinstance(value, VariantName) else value
            texts.append(f"{section}{key}={json.dumps(given_value, ensure_ascii=False, default=_plain)}")
    return texts


def _plain(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
