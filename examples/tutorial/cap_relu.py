from dataclasses import dataclass

from xdsl.passes import ModulePass

from torchdown import OnnxBuilder, register_pass, rewrite


@register_pass
@dataclass(frozen=True)
class CapRelu(ModulePass):
    """Replace each Relu by a Clip to the range from 0 to `limit`."""

    name = "cap-relu"

    limit: int = 6

    def apply(self, ctx, op):
        def cap(b, relu):
            x = b.wrap(relu.operands[0])
            return [b.Clip(x, 0, self.limit)]

        rewrite(op, OnnxBuilder(), {"onnx.Relu": cap})
