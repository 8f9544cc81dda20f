"""What a forked child must repair, since it inherits every object but only one thread."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_repairs: weakref.WeakKeyDictionary[Any, Callable[[Any], None]] = weakref.WeakKeyDictionary()


def in_child(owner: T, repair: Callable[[T], None]) -> None:
    """Have each forked child call `repair(owner)`, for as long as `owner` lives."""
    _repairs[owner] = repair


def lock() -> threading.Lock:
    """A lock that is free in a child, even if another thread held it at the fork."""
    made = threading.Lock()
    in_child(made, _free)
    return made


def leak(inherited: object) -> None:
    """Never finalise it, not even at exit: it would wait for threads that the child lacks."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def _free(held: threading.Lock) -> None:
    if held.locked():
        held.release()


def _repair_all() -> None:
    for owner, repair in list(_repairs.items()):
        repair(owner)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_repair_all)
