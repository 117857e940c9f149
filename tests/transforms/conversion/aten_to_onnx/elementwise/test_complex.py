import pytest
import torch
import torch.nn.functional as F

from support.harness import case, convert, f32, save, table
from torchdown import CompileError


def on_complex(function, *shapes, **options):
    """A case whose inputs and results are complex inside the model only."""

    def model(*pairs):
        results = function(*map(torch.view_as_complex, pairs))
        return tuple(
            torch.view_as_real(z.resolve_conj()) if z.is_complex() else z.resolve_neg() for z in results
        )

    return case(model, *(f32(*shape, 2) for shape in shapes), **options)


def arithmetic(z, w):
    x = w.real
    mixed = z + x, x - z, z * x, z / x, x / z, z * 2, x * 1j, 1.5 - z, z + 2j, z / (1 + 2j)
    return z + w, z.sub(w, alpha=2), z * w, z / w, -z, z.reciprocal(), z.square(), *mixed


def functions(z):
    powers = z**2, z**-3, z**0.3, z**0, 2**z, z**z
    return (
        z.abs(),
        z.angle(),
        z.sgn(),
        z.conj(),
        z.imag.conj().real,
        z.exp(),
        z.log(),
        z.sqrt(),
        z.sin(),
        z.cos(),
        *powers,
    )


def at_zero(z):
    zero = torch.zeros_like(z)
    return zero.abs(), zero.angle(), zero.sgn(), zero.sqrt(), zero**1.5, z / zero


def comparisons(z):
    infinite = z / torch.zeros_like(z)
    return (
        z == z.conj(),
        z != z,
        z == 1,
        z.isreal(),
        z.isnan(),
        infinite.isinf(),
        infinite.isfinite(),
        z.bool(),
    )


def products(z, w):
    chain = torch.einsum("ij,kj,kl->il", z, w, w)
    return z @ w.mH, chain, z[0].vdot(w[0]), z[0].outer(w[0].real), F.linear(z, w, w[:, 0]), z.kron(w)


def reductions(z):
    return z.sum(), z.mean(1), z.cumsum(0), torch.linalg.vector_norm(z, 3, 1), z.norm()


def movement(z):
    views = (
        z.t(),
        z[1:, ::2],
        z[0],
        z.reshape(-1),
        z[None].expand(2, -1, -1),
        *z[:, :4].split([1, 3], 1),
        z.flip(0).roll(1),
    )
    joined = torch.cat([z, z.real]), torch.stack([z, z]), F.pad(z, (1, 2), value=3.0), z.repeat(2, 1)
    picked = z[torch.tensor([2, 0])], torch.where(z.real > 0, z, 1.0), z.masked_fill(z.imag > 0, 2j)
    return *views, *joined, *picked, z.real[:1].expand_as(z)


def writes(z):
    out = torch.zeros(z.size(0), 6, dtype=torch.cfloat)
    out[:, :2] = z[:, :2]
    out[:, 4] = z.real[:, 0]
    out[0] *= 1j
    out[1, 1] = 5
    return (out,)


def conversions(z):
    made = torch.ones_like(z), z.new_full([2], 1 - 2j), torch.eye(2, dtype=torch.cfloat), z.new_zeros(2)
    wide = z.to(torch.cdouble), z.real.cfloat(), z.real.type_as(z), z * z.real.double(), z.float()
    return *made, *wide, torch.polar(z.abs(), z.real), torch.complex(z.real, z.imag[0])


test_complex = table(
    arithmetic=on_complex(arithmetic, (2, 3), (3,)),
    arithmetic_exported=on_complex(arithmetic, (2, 3), (3,), via="export", dims=["static"]),
    functions=on_complex(functions, (3, 4), dims=["static"]),
    at_zero=on_complex(at_zero, (3,), dims=["static"]),
    large=on_complex(lambda z: ((z * 1e30).abs(), (z * 1e30) / (z.conj() * 1e30)), (3,), dims=["static"]),
    comparisons=on_complex(comparisons, (3,)),
    products=on_complex(products, (2, 3), (4, 3)),
    reductions=on_complex(reductions, (2, 3)),
    movement=on_complex(movement, (3, 4)),
    writes=on_complex(writes, (3, 4)),
    conversions=on_complex(conversions, (3, 4)),
)


def test_an_op_without_a_complex_lowering_is_refused():
    with pytest.raises(CompileError, match="complex"):
        convert(save(lambda x: torch.view_as_complex(x).acos().real, (f32(3, 2),)), ["f32[3,2]"])
