"""The ways in which a program gets saved, each converted and run end to end."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import Tensor, nn

from support.harness import assert_same, check_archive, convert, f32, leaves, load, run, save


def small_cnn():
    layers = [nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(True), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Dropout(), nn.Linear(4, 30), nn.LayerNorm(30), nn.Softmax(1))
    model(f32(4, 3, 8, 8))
    return model.eval()


def saved(module):
    stream = io.BytesIO()
    torch.jit.save(module, stream)
    return stream.getvalue()


IMAGES = (f32(2, 3, 8, 8),), (f32(1, 3, 9, 7),)


@pytest.mark.parametrize("via", ["script", "trace"])
def test_frozen(via):
    frozen = torch.jit.freeze(load(save(small_cnn(), IMAGES[0], via)))
    check_archive(saved(frozen), *IMAGES, inputs=["f32[n,3,h,w]"])


@pytest.mark.parametrize("via", ["script", "trace", "export"])
def test_half_precision(via):
    args = (IMAGES[0][0].half(),)
    check_archive(save(small_cnn().half(), args, via), args, via=via)


def test_bfloat16_inside():
    class Narrow(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = nn.Sequential(nn.Linear(8, 16), nn.GELU(), nn.LayerNorm(16)).bfloat16()

        def forward(self, x):
            return self.body(x.bfloat16()).float()

    model, x = Narrow().eval(), f32(3, 8)
    (got,) = run(convert(save(model, (x,))), [x])
    assert abs(got - model(x).detach().numpy()).max() < 4 * 2**-6  # Four steps of bf16, at values below 4.


def test_saved_on_a_gpu():
    class Moved(nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = nn.Linear(8, 16)

        def forward(self, x):
            return self.linear(x.to("cpu")) + torch.ones(16, device=torch.device("cpu"))

    model, x, moved = Moved(), f32(3, 8), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(save(model, via="script"))) as old, zipfile.ZipFile(moved, "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"X\3\0\0\0cpu", b"X\6\0\0\0cuda:0")
            new.writestr(name, content.replace(b'"cpu"', b'"cuda:0"') if name.endswith(".py") else content)
    assert moved.getvalue().count(b"cuda:0") >= 3
    assert_same(run(convert(moved.getvalue(), ["f32[n,8]"]), [x]), leaves(model(x)))


def test_hooks_of_the_root_and_of_a_submodule():
    def before(module, args: tuple[Tensor]) -> tuple[Tensor]:
        return (args[0] * 2,)

    def after(module, args: tuple[Tensor], result: Tensor) -> Tensor:
        return result + args[0].sum()

    model = nn.Sequential(nn.Linear(4, 2))
    model.register_forward_pre_hook(before)
    model[0].register_forward_hook(after)
    check_archive(save(model.eval(), via="script"), (f32(3, 4),))


def test_weights_that_setstate_computes():
    class Packed(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.arange(4.0)

        @torch.jit.export
        def __getstate__(self):
            return self.weight / 2, self.training

        @torch.jit.export
        def __setstate__(self, state: tuple[Tensor, bool]):
            self.weight, self.training = state[0] * 2, state[1]

        def forward(self, x):
            return x * self.weight

    check_archive(save(Packed().eval(), via="script"), (f32(3, 4),))


def test_odd_module_names():
    model = nn.Sequential()
    for name in ["lambda", "two words", "a/b[0]"]:
        model.add_module(name, nn.Linear(4, 4))
    args = (f32(3, 4),)
    converted = check_archive(save(model.eval(), args), args)
    assert {"lambda.weight", "two words.bias"} <= {each.name for each in converted.graph.initializer}


def test_threads_give_the_same_bytes():
    archives = [save(small_cnn(), IMAGES[0], via) for via in ("script", "trace", "export")]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda archive: convert(archive, ["f32[2,3,8,8]"]), archives * 3))
    assert together == [convert(archive, ["f32[2,3,8,8]"]) for archive in archives] * 3
