"""Functions as players."""

import contextlib
import functools
import hashlib
import sys
import types
from collections.abc import Callable, Iterator

from ._native import Board, Hub

Player = str | Callable[[Board], str]
"""A name such as "material,depth=6", or a function from a board to one of its moves."""

Given = str | tuple[Callable[[Board], str], str, str]


def given(player: Player) -> Given:
    """A name as it is, or a function with its name and its fingerprint."""
    if isinstance(player, str):
        return player
    if not callable(player):
        raise TypeError(f"a player is a name or a function from a board to a move, not {type(player).__name__}")
    parts = "\n".join(_parts(player, set()))
    return player, _name(player), hashlib.sha256(parts.encode(errors="replace")).hexdigest()


def _name(function: object) -> str:
    named = function.func if isinstance(function, functools.partial) else function
    return str(getattr(named, "__name__", type(named).__name__))


def _parts(value: object, seen: set[int], module: str | None = None) -> Iterator[str]:
    """What a function is made of: its code, and the numbers, texts and functions of its own module that it names.

    A list or a dictionary counts only under a name in capitals. Any other may be a cache or a record, which play changes.
    """
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif id(value) in seen:
        return
    elif isinstance(value, tuple):
        for item in value:
            yield from _parts(item, seen, module)
    elif isinstance(value, list | dict):
        seen.add(id(value))
        yield from _parts(tuple(value.items() if isinstance(value, dict) else value), seen, module)
    elif isinstance(value, types.CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts), seen, module)
    elif isinstance(value, types.FunctionType) and module in (None, value.__module__):
        seen.add(id(value))
        named = (_constant(name, value.__globals__.get(name)) for name in sorted(_names(value.__code__)))
        enclosed = (_constant("", cell.cell_contents) for cell in value.__closure__ or ())
        defaults = (_constant("", default) for default in value.__defaults__ or ())
        own = (value.__code__, value.__kwdefaults__, *defaults, *named, *enclosed)
        yield from _parts(own, seen, value.__module__)
    elif isinstance(value, functools.partial):
        yield from _parts((value.func, value.args, value.keywords), seen, module)
    elif isinstance(value, types.MethodType):
        yield from _parts(value.__func__, seen, module)
    elif hasattr(value, "__wrapped__"):
        seen.add(id(value))
        yield from _parts(value.__wrapped__, seen, module)
    elif module is None and callable(value):
        yield from _parts((_name(value), type(value).__call__), seen, type(value).__module__)


def _constant(name: str, value: object) -> object:
    return None if isinstance(value, list | dict) and not name.isupper() else value


def _names(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def serve_hub(function: Callable[[Board], str], variant: str | None = None) -> None:
    """Makes this script an engine that speaks the Hub protocol, until it is told to quit.

        blondie match 'hub:python3 mine.py' material

    It plays on both boards, unless `variant` names one. What the function prints goes to standard error. An exception
    ends the script, which forfeits that game.
    """
    hub, output = Hub(_name(function), variant), sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for order in sys.stdin:
            answer = hub.answer(order, function)
            if answer is None:
                return
            if answer:
                print(answer, file=output, flush=True)
