"""Methods that are compiled late do what `dataclass` makes them do."""

import dataclasses
import sys
import types

import pytest

from torchdown.tools.start_up import compile_dataclass_methods_late

SOURCE = """
from dataclasses import dataclass

@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 0

class Corner(Point):
    pass
"""


@pytest.fixture
def define(monkeypatch):
    if not hasattr(dataclasses, "_create_fn"):
        pytest.skip("this Python compiles the methods of a class at once")
    for name in ("_create_fn", "_process_class"):
        monkeypatch.setattr(dataclasses, name, getattr(dataclasses, name))
    compile_dataclass_methods_late()

    def define(name):
        monkeypatch.setitem(sys.modules, name, module := types.ModuleType(name))
        exec(SOURCE, vars(module))
        return module

    return define


def is_compiled(cls, name):
    return isinstance(vars(cls)[name], types.FunctionType)


def test_a_method_is_compiled_on_first_use_also_through_a_subclass(define):
    module = define("torchdown.points")
    assert not is_compiled(module.Point, "__init__")
    corner = module.Corner(1)
    assert not is_compiled(module.Point, "__eq__")
    assert corner == module.Corner(1, 0) != module.Corner(1, 2) > corner
    assert is_compiled(module.Point, "__eq__") and "__eq__" not in vars(module.Corner)
    assert (repr(corner), hash(corner)) == ("Corner(x=1, y=0)", hash((1, 0)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        corner.x = 2


def test_other_packages_are_left_alone(define):
    point = define("points").Point
    assert is_compiled(point, "__eq__") and point.__doc__ == "Point(x: int, y: int = 0)"
