"""Regenerate the operator table of the aten dialect from the installed PyTorch."""

import re
from pathlib import Path

import torch

TABLE = Path(__file__).parent.parent / "dialects" / "aten" / "schemas.txt"


def table() -> str:
    """One schema a line. The overloads of a name stay in the order in which PyTorch tries them."""
    by_name: dict[str, list[str]] = {}
    for schema in torch._C._jit_get_all_schemas():
        if schema.name.startswith(("aten::", "prim::", "quantized::")):
            # PyTorch prints an alias set in any order.
            text = re.sub(r"\w+(\|\w+)+", lambda m: "|".join(sorted(m[0].split("|"))), str(schema))
            by_name.setdefault(schema.name, []).append(text)
    return "".join(f"{line}\n" for name in sorted(by_name) for line in by_name[name])


if __name__ == "__main__":
    TABLE.write_text(table())
