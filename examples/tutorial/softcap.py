from torchdown import CompileError, OnnxBuilder, Value, lowers


@lowers("demo::softcap")
def softcap(b: OnnxBuilder, x: Value, cap: float) -> Value:
    if cap <= 0:
        raise CompileError("the cap must be positive")
    return b.Tanh(x / cap) * cap
