"""The page of `torchdown view`: writing it, and reading its content without a browser."""

import json
import re
from collections import namedtuple

from torchdown.tools import cli

Line = namedtuple("Line", "op depth head operator rest type module source name aliases")


def view(folder, archive, specs=(), *flags, name="model.pt"):
    (model := folder / name).write_bytes(archive)
    assert cli.main(["view", str(model), *(f"--input={spec}" for spec in specs), *flags]) == 0
    return model.with_suffix(".html")


class Content:
    def __init__(self, page):
        vars(self).update(json.loads(re.search(r'/json">(.*?)</script>', page.read_text("utf-8"))[1]))
        lines = [Line(*each) for each in self.lines]
        self.ops = [lines[number] for number in self.stages[self.before][1]]
        self.nodes = [lines[number] for number in self.nodes]
        self.last_lines = {line.op: line for line in lines}

    def path_of(self, line):
        return self.modules[line.module][-1]

    def quote_of(self, line):
        return tuple(self.sources[line.source][1])

    def op(self, path, operator):
        return next(x for x in self.ops if self.path_of(x) == path and x.operator.startswith(operator))

    def way_of(self, line):
        """The pass and fate of each step from this op on, and the names of the nodes at the end."""
        ops, steps = [line.op], []
        for op in ops:
            for _, stage, fate, heirs in (step for step in self.steps if step[0] == op):
                steps.append((self.stages[stage][0], fate))
                ops += [heir for heir in heirs if heir not in ops]
        return steps, [name for op in ops if (name := self.last_lines[op].name)]
