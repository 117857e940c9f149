"""Shortens the start of a command, which is half of its time on a model of ordinary size.

Before Python 3.13, `dataclass` compiles each method of each class on its own. xDSL and torchdown have
hundreds of such classes, and a conversion calls few of these methods.
"""

import dataclasses
from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType
from typing import Any

_PACKAGES = ("xdsl.", "torchdown.")


class _LateMethod:
    """Stands in a class until it is first looked up, and then puts the method in its place."""

    def __init__(self, name: str, compile_method: Callable[[], FunctionType]) -> None:
        self.__name__, self._compile = name, compile_method

    @cached_property
    def _method(self) -> FunctionType:
        return self._compile()

    def __get__(self, instance: object, owner: type) -> object:
        for each in owner.__mro__:
            if vars(each).get(self.__name__) is self:
                setattr(each, self.__name__, self._method)
        return self._method.__get__(instance, owner)

    def __call__(self, *arguments: object) -> object:
        return self._method(*arguments)


def compile_dataclass_methods_late() -> None:
    """For a process that is ours alone. Classes of other packages are made as ever."""
    create, process = (getattr(dataclasses, name, None) for name in ("_create_fn", "_process_class"))
    if create is None or process is None:
        return

    def create_late(name: str, *parts: object, **scopes: Any) -> object:
        module: dict[str, str] = scopes.get("globals") or {}
        if not module.get("__name__", "").startswith(_PACKAGES):
            return create(name, *parts, **scopes)
        return _LateMethod(name, partial(create, name, *parts, **scopes))

    def process_with_docstring(cls: type, *options: object) -> object:
        """A missing docstring would be made from the signature, which takes a compiled `__init__`."""
        if not cls.__doc__ and cls.__module__.startswith(_PACKAGES):
            cls.__doc__ = cls.__name__
        return process(cls, *options)

    private: Any = dataclasses
    private._create_fn, private._process_class = create_late, process_with_docstring
