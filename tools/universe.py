"""Our dialects and passes for xDSL's plug-in entry point, which gives them to `xdsl-opt` and `xdsl-gui`."""

from xdsl.universe import XDSL_UNIVERSE, Universe

from ..dialects import DIALECTS
from ..transforms.pass_table import PASSES

# xDSL refuses a name that two plug-ins define, so ours give way there: `torchdown-cse`.
UNIVERSE = Universe(
    all_dialects=dict(DIALECTS),
    all_passes={
        f"torchdown-{name}" if name in XDSL_UNIVERSE.all_passes else name: factory
        for name, factory in PASSES.items()
    },
)
