"""The report of `inspect`, for reading."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ...frontends.detect import Format
from ...support.diagnostics import Blocker, CompileError
from .operators import NO_LOWERING, REFUSED, SUPPORTED

_PLACES_SHOWN = 5
_FEWEST_FOLDED = 3
_VERDICTS = {True: "it converts", False: "it does not convert", None: "it needs input specs"}


def report_text(name: str, report: dict[str, Any]) -> str:
    blockers = str(CompileError(*(Blocker(**each) for each in report["blockers"])))
    methods = [each["signature"] + "  (default)" * each["is_default"] for each in report["methods"]]
    state = report["state"]
    sections = {
        "methods": methods,
        "arguments": [] if methods else [f"{each['name']}: {each['type']}" for each in report["arguments"]],
        "recorded inputs": report["recorded"] or ["none"],
        "ONNX inputs": _ports(report["inputs"]),
        "ONNX outputs": _ports(report["outputs"]),
        "state": [] if state is None else state or ["none"],
        "run-time checks": report["checks"] or [],
        "attributes that it writes, which may be state": report["written_attributes"] * (state is None),
        "modules": _table([("", "parameters", "buffers"), *_module_rows(report["modules"], "", "")]),
        "operators": list(_operator_lines(report["operators"])),
        "blockers": blockers.splitlines(),
        "warnings": [line for text in report["warnings"] for line in text.splitlines()],
        "could not determine": report["undetermined"],
        "to convert, edit and run": [report["command"]],
    }
    head = f"{name} is {Format[report['format'].upper()].value}; {_VERDICTS[report['converts']]}"
    return "\n\n".join(
        [head, *("\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)]
    )


def _ports(types: dict[str, str] | None) -> list[str]:
    return [f"{name}: {type}" for name, type in (types or {}).items()]


def _outline(module: dict[str, Any]) -> object:
    children = {_last_name(each): _outline(each) for each in module["children"]}
    return module["class"], module["parameters"], module["buffers"], children


def _last_name(module: dict[str, Any]) -> str:
    return module["path"].rpartition(".")[2]


def _module_rows(module: dict[str, Any], name: str, indent: str) -> Iterator[tuple[str, ...]]:
    """A run of numbered modules that are alike is shown once."""
    title = ": ".join(filter(None, (name, module["class"]))) or "the model"
    yield indent + title, *(f"{module[kind]:,}" if module[kind] else "" for kind in ("parameters", "buffers"))
    for _, group in groupby(module["children"], lambda x: _last_name(x).isdecimal() and _outline(x)):
        run = list(group)
        if len(run) >= _FEWEST_FOLDED and _last_name(run[0]).isdecimal():
            yield from _module_rows(
                run[0], f"{_last_name(run[0])} to {_last_name(run[-1])}, each", indent + "  "
            )
        else:
            for child in run:
                yield from _module_rows(child, _last_name(child), indent + "  ")


def _table(rows: Sequence[tuple[str, ...]]) -> list[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in rows]


def _operator_lines(operators: Sequence[dict[str, Any]]) -> Iterator[str]:
    width = max((len(each["name"]) for each in operators), default=0)
    for each in sorted(operators, key=lambda each: each["status"] == SUPPORTED):
        status, places = each["status"], each["places"]
        yield f"{each['name']:{width}} {each['count']:6}" + f"  {status}" * (status != SUPPORTED)
        if status in (NO_LOWERING, REFUSED):
            for place in places[:_PLACES_SHOWN]:
                yield f"    {Blocker('', '', place['scope'], place['source'] or '').place}"
            if len(places) > _PLACES_SHOWN:
                yield f"    and {len(places) - _PLACES_SHOWN} more places"
