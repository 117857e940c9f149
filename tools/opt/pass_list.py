"""What `--list-passes` prints."""

import dataclasses
import inspect


def describe_passes() -> str:
    from ...transforms.pass_table import PASSES

    lines: list[str] = []
    for name, factory in PASSES.items():
        kind = factory()
        lines += [name, "    " + " ".join((inspect.getdoc(kind) or "").partition("\n\n")[0].split())]
        for field in dataclasses.fields(kind):
            default = "required" if field.default is dataclasses.MISSING else f"default: {field.default}"
            type_name = field.type.__name__ if isinstance(field.type, type) else field.type
            lines.append(f"    {{{field.name.replace('_', '-')}=...}}  {type_name}, {default}")
    return "\n".join(
        [*lines, "", "xDSL's own passes can be named too, where ours do not have the same name."]
    )
