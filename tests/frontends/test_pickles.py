"""The pickle machine, on what PyTorch writes and on what it never would."""

import enum
import pickle

import numpy as np
import pytest
import torch

from support.zips import members, source, written_by, zipped
from torchdown.frontends import pickles
from torchdown.frontends.archive import Archive
from torchdown.frontends.saved import Device, EnumMember, overlapping
from torchdown.ir.tensors import DenseAttr
from torchdown.ir.weights import WeightAttr
from torchdown.support.diagnostics import CompileError


def load(content, name="data"):
    with Archive(source(content)) as archive:
        return pickles.load_pickle(archive, f"{name}.pkl", name)


def saved(value):
    return load(written_by(torch.save, value))


def run(code):
    return load(zipped({"data.pkl": code}))


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_plain_values(protocol):
    value = {"a": [1, -1, 300, 2**40, -(2**63), -0.0, None, True], (1, 2): ((), ("é",), (1, 2, 3, 4), 1 + 2j)}
    value["frames"] = [str(number) * 100 for number in range(300)] * 2
    assert repr(run(pickle.dumps(value, protocol))) == repr(value)


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_tensors_in_later_protocols(protocol):
    first, second = load(written_by(torch.save, [BASE, BASE[1].mT.half()], pickle_protocol=protocol))
    np.testing.assert_array_equal(first.attribute().data.read(), BASE)
    np.testing.assert_array_equal(second.attribute().data.read(), BASE[1].mT.half())


BASE = torch.arange(240.0).reshape(2, 3, 4, 10)
TENSORS = {
    "whole": BASE,
    "scalar": BASE[1, 1, 1, 1],
    "empty": torch.zeros(0, 3),
    "transposed": BASE.transpose(0, 2),
    "offset": BASE[1, :, 1:, ::2],
    "expanded": BASE[0, 0, 0].expand(20, 10),
    "channels_last": BASE.contiguous(memory_format=torch.channels_last),
    "parameter": torch.nn.Parameter(BASE),
    "conjugated": torch.complex(BASE, BASE).conj(),
    "negated": torch.complex(BASE, BASE).conj().imag,
    **{name: BASE.to(getattr(torch, name)) for name in ("bool", "int8", "uint16", "int64", "half", "double")},
}


@pytest.mark.parametrize("name", TENSORS)
def test_tensor_values(name):
    tensor = TENSORS[name]
    got = saved(tensor).attribute().data.read()
    np.testing.assert_array_equal(got, tensor.numpy(force=True), strict=True)


def test_only_small_tensors_are_inlined():
    assert [type(saved(torch.ones(n)).attribute()) for n in (64, 65)] == [DenseAttr, WeightAttr]


def test_tied_and_overlapping_tensors():
    flat = torch.arange(10.0)
    left, tied, right, corner, copy = saved([flat[:5], flat[:5], flat[5:], flat[9:], flat[:5].clone()])
    assert left == tied != copy
    assert overlapping([left, tied, right, corner, copy]) == {right, corner}


class Mode(enum.Enum):
    FAST = "fast"


class Holder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mode, self.place, self.sizes = Mode.FAST, torch.device("cuda:1"), {"a": [1, 2]}
        self.codes = torch.quantize_per_tensor(torch.tensor([1.0, 2.0]), 0.5, 3, torch.quint8)
        self.sparse = torch.eye(2).to_sparse()
        self.inner = torch.nn.ReLU()

    def forward(self, x):
        return x


@pytest.mark.filterwarnings("ignore")
def test_torchscript_objects():
    module = load(written_by(torch.jit.save, torch.jit.script(Holder())))
    state = module.state
    assert module.class_name.endswith(".Holder") and state["inner"].class_name.endswith(".ReLU")
    assert state["mode"] == EnumMember(f"__torch__.{__name__}.Mode", "fast")
    assert (state["place"], state["sizes"]) == (Device("cuda:1"), {"a": [1, 2]})
    sparse = state["sparse"]
    assert (sparse.shape, sparse.indices.attribute().data.read().tolist()) == ((2, 2), [[0, 1], [0, 1]])
    codes = state["codes"]
    assert (codes.integers.attribute().data.read().tolist(), codes.scale, codes.zero_point) == (
        [5, 7],
        0.5,
        3,
    )


@pytest.mark.filterwarnings("ignore")
def test_traced_inputs_may_lack_their_values():
    records = members(written_by(torch.jit.save, torch.jit.trace(torch.nn.ReLU(), torch.ones(2, 3).half())))
    (example,) = load(zipped(records | {"traced_inputs/0": b""}), "traced_inputs")["forward"]
    assert (str(example.dtype), example.shape) == ("f16", (2, 3))


def test_nothing_is_called(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    with pytest.raises(CompileError, match="needs the Python object .*open.*runs no code"):
        saved(Writes())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data/0": bytes(39)}, "reaches outside its storage"),
        ({"data/0": b""}, "reaches outside its storage"),
        ({"byteorder": b"big"}, "big-endian"),
    ],
)
def test_damaged_storage(change, message):
    with pytest.raises(CompileError, match=message):
        load(zipped(members(written_by(torch.save, torch.ones(10))) | change))


def test_giant_expansion():
    with pytest.raises(CompileError, match="unpacks to more than the limit"):
        saved(torch.ones(1).expand(10**6, 10**6))


DOUBLING = b"K\0" + b"q\0h\0\x86" * 60


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (b"", "not a valid pickle"),
        (b"K\1", "not a valid pickle"),
        (b"\x86.", "not a valid pickle"),
        (b"h\5.", "not a valid pickle"),
        (b"X\xff\xff\xff\x7fabc.", "not a valid pickle"),
        (b"}(K\1u.", "not a valid pickle"),
        (b"}" + DOUBLING + b"Ns.", "not a valid pickle"),
        (b"cos\nsystem\n.", "needs the Python object os.system"),
        (b"\x8c\2os\x8c\6system\x93)R.", "needs the Python object os.system"),
        (b"K\1K\1\x93.", "not a valid pickle"),
        (b"\x8d" + b"\xff" * 8 + b"abc.", "not a valid pickle"),
        (pickle.dumps([{1}], 4), "needs the Python object builtins.set"),
        (pickle.dumps([b"raw"], 4), "needs the Python object builtins.bytes"),
        (b"N" + b"\x85" * 10**5 + b".", "levels of nesting"),
        (b"]q\0h\0a.", "levels of nesting"),
        (DOUBLING + b".", "values"),
        (pickle.dumps(["long" * 10**5] * 1000, 2), "values"),
        (b"ctorch\nSize\n(" + b"K\1" * 65 + b"t\x85R.", "not a valid pickle"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_malformed_pickles(code, message):
    with pytest.raises(CompileError, match=message):
        run(code)


def test_limit_on_instructions(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_PICKLE_STEPS", 100)
    with pytest.raises(CompileError, match="limit of 100 instructions"):
        run(b"N" * 100 + b".")
