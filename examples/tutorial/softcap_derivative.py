from torchdown import AtenBuilder, AtenValue, derivative


@derivative("demo::softcap")
def softcap(b: AtenBuilder, grad: AtenValue, x: AtenValue, cap: float, *, result: AtenValue) -> AtenValue:
    return grad * (1 - (result / cap) ** 2)
