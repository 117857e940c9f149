"""Regenerate the operator tables of the aten dialect from the installed PyTorch."""

import re
from pathlib import Path

import torch

FOLDER = Path(__file__).parent.parent / "dialects" / "aten"


def table() -> str:
    """One schema a line. The overloads of a name stay in the order in which PyTorch tries them."""
    by_name: dict[str, list[str]] = {}
    for schema in torch._C._jit_get_all_schemas():
        if schema.name.startswith(("aten::", "prim::", "prims::", "quantized::")):
            # PyTorch prints an alias set in any order.
            text = re.sub(r"\w+(\|\w+)+", lambda m: "|".join(sorted(m[0].split("|"))), str(schema))
            by_name.setdefault(schema.name, []).append(text)
    return "".join(f"{line}\n" for name in sorted(by_name) for line in by_name[name])


def core_table() -> str:
    """The names of the ops that are tagged as Core ATen, one a line."""
    names = []
    for schema in torch._C._jit_get_all_schemas():
        if schema.name.startswith("aten::"):
            name, overload = schema.name.removeprefix("aten::"), schema.overload_name
            op = getattr(getattr(torch.ops.aten, name, None), overload or "default", None)
            if torch.Tag.core in getattr(op, "tags", ()):
                names.append(f"aten.{name}.{overload}".rstrip("."))
    return "".join(f"{name}\n" for name in sorted(names))


if __name__ == "__main__":
    (FOLDER / "schemas.txt").write_text(table())
    (FOLDER / "core.txt").write_text(core_table())
