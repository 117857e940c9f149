import pytest
import torch
import torch.nn.functional as F

from support.harness import case, check, convert, f32, i64, op_types, run, save, specs_of, table
from torchdown import CompileError

aten = torch.ops.aten

IMAGES = [(f32(2, 2, *size),) for size in ((5, 14), (1, 7), (9, 4))] + [(f32(0, 2, 4, 4),)]
TARGETS = [
    {"size": (4, 11)},
    {"size": (1, 3)},
    {"scale_factor": 2.0},
    {"scale_factor": (1.125, 1.4)},
    {"scale_factor": (2.1, 0.5)},
    {"scale_factor": (1.75, 0.625)},
    {"scale_factor": (1.7, 0.6), "recompute_scale_factor": True},
]
MODES = [
    {"mode": "nearest"},
    {"mode": "nearest-exact"},
    {"mode": "area"},
    {"mode": "bilinear"},
    {"mode": "bilinear", "align_corners": True},
    {"mode": "bilinear", "antialias": True},
    {"mode": "bicubic"},
    {"mode": "bicubic", "align_corners": True},
    {"mode": "bicubic", "antialias": True, "align_corners": True},
    {"mode": "lanczos", "antialias": True},
]


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: "-".join(map(str, mode.values())))
def test_every_mode_and_target(mode):
    def resized(x):
        return [F.interpolate(x, **target, **mode) for target in TARGETS]

    check(resized, *IMAGES, inputs=["f32[n,2,h,w]"])
    check(resized, IMAGES[0])


def test_nearest_breaks_ties_as_pytorch_does():
    def resized(x, like):
        results = []
        for mode in ("nearest", "nearest-exact"):
            results += [
                F.interpolate(x, like.size(0), mode=mode),
                F.interpolate(x[None], [2, len(like)], mode=mode),
            ]
        return results[0], results[1], results[2], results[3]

    pairs = (14, 4), (2, 41), (26, 22), (4, 82), (2, 141), (14, 46), (6, 165), (1, 3)
    for dtype in (torch.float32, torch.float64):
        runs = [(f32(1, 1, size).to(dtype), f32(count)) for size, count in pairs]
        check(resized, *runs, inputs=specs_of(runs[0], "unknown"), via="script")


def test_nearest_ignores_a_scale_only_for_small_images():
    check(
        lambda x: F.interpolate(x, scale_factor=(1.1, 2.01)),
        (f32(1, 1, 7, 9),),
        (f32(1, 1, 7, 80),),
        inputs=["f32[1,1,h,w]"],
    )


def test_scale_known_only_at_run_time():
    def resized(x, scale):
        by = float(scale)
        return (
            F.interpolate(x, scale_factor=by),
            F.interpolate(x, scale_factor=[by, 2.0], mode="bilinear"),
            F.interpolate(x, scale_factor=by, mode="bilinear", recompute_scale_factor=True),
        )

    runs = [(f32(1, 2, 5, 45), torch.tensor(by, dtype=torch.float64)) for by in (1.4, 0.5, 1.1)]
    check(resized, *runs, via="script")


def other_ranks(x):
    return (
        F.interpolate(x[0, 0], 7, mode="linear", align_corners=True),
        F.interpolate(x[0, 0], scale_factor=1.4, mode="linear"),
        F.interpolate(x[0, 0], scale_factor=41.0),
        F.interpolate(x[0, 0], scale_factor=1.1),
        F.interpolate(x, (2, 7, 3), mode="trilinear"),
        F.interpolate(x, scale_factor=(1.1, 2.0, 0.7), mode="trilinear"),
        F.interpolate(x, scale_factor=(1.1, 2.0, 0.7)),
        F.interpolate(x, scale_factor=2.0, mode="nearest-exact"),
    )


def sizes_with_scales(x):
    return (
        aten.upsample_nearest2d(x, [7, 9], 1.5, None),
        aten.upsample_linear1d(x[0], [9], False, 2.0),
        aten.upsample_bicubic2d(x, [5, 8], False, 1.1, 2.0),
        aten._upsample_bilinear2d_aa(x, [3, 3], False, 0.7, 0.8),
    )


def nearest(x):
    return F.interpolate(x, scale_factor=2.0), F.interpolate(x, (3, 7))


def filtered(x):
    return F.interpolate(x, scale_factor=2.0, mode="bilinear"), F.interpolate(x, (3, 7), mode="bicubic")


test_resampling = table(
    other_ranks=case(other_ranks, f32(2, 2, 3, 4, 5)),
    sizes_with_scales=case(sizes_with_scales, f32(2, 3, 5, 4)),
    bytes=case(nearest, i64(1, 2, 4, 5, low=0, high=256).byte(), dims=["static"]),
    half=case(lambda x: nearest(x) + filtered(x), f32(1, 2, 4, 5).half(), dims=["static"]),
    double=case(lambda x: nearest(x) + filtered(x), f32(1, 2, 4, 5).double(), dims=["static"]),
)


def pixels(*shape):
    return i64(*shape, low=0, high=256).byte()


@pytest.mark.parametrize("mode", MODES[3:], ids=lambda mode: "-".join(map(str, mode.values())))
def test_bytes_are_filtered_exactly(mode):
    def resized(x):
        return F.interpolate(x, (7, 32), **mode), F.interpolate(x, scale_factor=(1.05, 0.7), **mode)

    sharp = (pixels(1, 3, 9, 50) > 127).byte() * 255  # A cubic filter overshoots at both ends.
    images = [sharp.contiguous(memory_format=torch.channels_last), pixels(2, 5, 7, 3), pixels(1, 1, 1, 900)]
    check(resized, *([x] for x in (*images, pixels(0, 3, 4, 4))), inputs=["u8[n,c,h,w]"])
    if mode["mode"] == "bicubic" and len(mode) == 1:
        check(resized, [sharp], opset=13)


def test_bytes_to_one_column_are_refused_where_pytorch_repeats_a_row():
    def resized(x):
        return F.interpolate(x, (3, 1), mode="bilinear")

    check(resized, [pixels(1, 2, 5, 2)])
    wide = pixels(1, 5, 5, 2)
    assert (resized(wide).diff(dim=2) == 0).all()
    with pytest.raises(CompileError, match="an output wider than 1"):
        check(resized, [wide])


@pytest.mark.parametrize("via", ["script", "trace"])
def test_common_layers_are_one_resize(via):
    ways = [(2, "nearest", None), (2, "bilinear", True), (0.5, "bilinear", False), (3, "bicubic", False)]
    layers = torch.nn.Sequential(*(torch.nn.Upsample(None, *way) for way in ways))
    model = check(layers, IMAGES[0], IMAGES[2], inputs=["f32[n,2,h,w]"], via=via)
    assert op_types(model) == ["Resize"] * len(ways)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("f32[1,2,4]", "is for 2 spatial dimensions"),
        ("i32[1,2,4,4]", "only floats and 2-D images of u8"),
        ("f32[1,2,1,4]", "positive"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(CompileError, match=message):
        convert(save(torch.nn.Upsample(scale_factor=0.5, mode="bilinear"), via="script"), [spec])


@pytest.mark.parametrize("mode", ["bilinear", "bicubic", "lanczos"])
def test_antialiasing_to_one_column_is_refused_where_pytorch_repeats_a_row(mode):
    def resized(x):
        return F.interpolate(x, (3, x.size(3) // 2), mode=mode, antialias=True)

    narrow = f32(1, 2, 5, 2)
    assert (resized(narrow).diff(dim=2) == 0).all()
    with pytest.raises(CompileError, match="an output wider than 1"):
        check(resized, [narrow])
    runs = ([f32(1, 2, *size)] for size in ((5, 4), (3, 2), (1, 2)))
    model = check(resized, *runs, inputs=["f32[1,2,h,w]"])
    with pytest.raises(Exception, match="an output wider than 1"):
        run(model, [narrow])
    check(lambda x: F.interpolate(x, (1, 1), mode=mode, antialias=True), [narrow])
