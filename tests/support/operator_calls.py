"""The aten calls that PyTorch makes for its own operator samples (OpInfo), and for those that it lacks."""

import contextlib
import random
import warnings
from collections import defaultdict
from functools import cache
from itertools import islice

import torch
import torch.ao.quantization.fx._decomposed
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

aten = torch.ops.aten
_MOST_ELEMENTS = 5000


def tensors_in(*trees):
    return [leaf for leaf in tree_leaves(trees) if torch.is_tensor(leaf)]


class _Recorder(TorchDispatchMode):
    """In inference mode it sees composite operators too, and then what they are made of."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        self.calls.append((op, args, kwargs or {}))
        with self:
            result = op.decompose(*args, **(kwargs or {}))
        return op(*args, **(kwargs or {})) if result is NotImplemented else result


def _sampled(count):
    for info in op_db:
        supported = info.supported_dtypes("cpu")
        dtypes = [each for each in (torch.float32, torch.int64, torch.complex64) if each in supported]
        samples = (
            list(islice(info.sample_inputs_func(info, "cpu", dtypes[0], False), 8 * count)) if dtypes else []
        )
        for sample in random.Random(0).sample(samples, min(count, len(samples))):
            for function in (info.op, *(alias.op for alias in info.aliases)):
                with contextlib.suppress(Exception), torch.inference_mode(), _Recorder() as recorder:
                    function(sample.input, *sample.args, **sample.kwargs)
                yield from recorder.calls


def _written_out():
    image, row, channels = torch.randn(2, 3, 4, 5), torch.randn(2, 3), torch.rand(3)
    whole = (image * 9).long()
    kernel, cell = torch.randn(4, 3, 2, 2), [torch.randn(12, 3), torch.randn(12, 3)]
    q, span, levels = torch.ops.quantized_decomposed, (-128, 127, torch.int8), whole.to(torch.int8)
    tokens = image[..., :1].contiguous(), whole[..., :1].contiguous()
    calls = [
        (q.quantize_per_tensor.default, image, 0.1, 0, *span),
        (q.dequantize_per_tensor.default, levels, 0.1, 0, *span),
        (q.quantize_per_channel.default, image, channels, channels.long(), 1, *span),
        (q.dequantize_per_channel.default, levels, channels, channels.long(), 1, *span),
        (q.quantize_per_token.default, image, *tokens, *span),
        (q.dequantize_per_token.default, levels, *tokens, *span, torch.float32),
        *((op.default, 5) for op in (aten.bartlett_window, aten.blackman_window, aten.hamming_window)),
        *((op.default, 5) for op in (aten.hann_window, aten.kaiser_window, aten.randperm)),
        *((op.default, 5) for op in (aten.fft_fftfreq, aten.fft_rfftfreq)),
        *((op.Tensor, whole, whole % 3) for op in (aten.__and__, aten.__or__, aten.__xor__)),
        *((op.Tensor, whole, whole % 3) for op in (aten.__lshift__, aten.__rshift__)),
        *((op.default, image) for op in (aten.lift, aten.lift_fresh_copy, aten.cpu, aten.rand_like)),
        *((op.default, image) for op in (aten.zero, aten._shape_as_tensor, torch.ops.prim.data)),
        *((op.other, image, image) for op in (aten.max, aten.min)),
        *((op.default, row, row, *(w[:3] for w in cell)) for op in (aten.rnn_relu_cell, aten.rnn_tanh_cell)),
        (aten.gru_cell.default, row, row, *(w[:9] for w in cell)),
        (aten.lstm_cell.default, row, [row, row], *cell),
        *((op.default, image, [1] * 6) for op in (aten.reflection_pad3d, aten.replication_pad3d)),
        *((op.default, image, [2]) for op in (aten.max_pool2d, aten.max_pool3d)),
        (aten.max_pool1d.default, image[0], [2]),
        (aten.ctc_loss.IntList, image[0], whole[0, 0, :, :1] % 4 + 1, [3] * 4, [1] * 4, 0, 0),
        (aten.slice_scatter.default, image, image[:1], 0, 1),
        (aten.im2col.default, image, [2, 2], [1, 1], [0, 0], [1, 1]),
        *((op.default, image, [1]) for op in (aten.amax, aten.amin)),
        *((op.default, image, 1) for op in (aten.argmax, aten.argmin)),
        *((op, image, 1) for op in (aten.all.dim, aten.any.dim, aten.prod.dim_int)),
        *((op, image, [1], True) for op in (aten.sum.dim_IntList, aten.mean.dim)),
        *((aten.pad.default, image[0], [1] * 4, mode) for mode in ("constant", "reflect", "circular")),
        *((op.default, [x, x], 1) for op in (aten.cat, aten.stack) for x in (row, image[0], image)),
        *((op.Scalar, 2, image) for op in (aten.pow, aten.float_power)),
        (aten.angle.default, torch.complex(image, image)),
        (aten.where.default, image > 0),
        (aten.where.Scalar, image > 0, 1.0, 2.0),
        (aten.where.ScalarSelf, image > 0, 1.0, image),
        (aten.where.ScalarOther, image > 0, image, 2.0),
        (aten.range.step, 0, 4),
        (aten.tensor.int, 3),
        (aten.as_tensor.default, image),
        (torch.ops.prim.NumToTensor.Scalar, 3),
        (aten._dim_arange.default, image, 1),
        (aten.copy.default, image, image[0]),
        (aten.select_copy.int, image, 1, 2),
        (aten.slice_copy.Tensor, image, 1, 1),
        (aten.unsafe_split_with_sizes.default, image, [1, 2], 1),
        (aten.frobenius_norm.dim, image, [0]),
        (aten._weight_norm.default, image, image[:, :1, :1, :1]),
        (aten.col2im.default, torch.randn(2, 8, 6), [3, 4], [2, 2], [1, 1], [0, 0], [1, 1]),
        (aten.affine_grid_generator.default, torch.randn(2, 2, 3), [2, 3, 4, 5], False),
        (aten._upsample_bicubic2d_aa.default, image, [3, 3], False),
        (aten.__interpolate.size_list, image, [3, 3], None, "bilinear"),
        (aten._convolution.default, image, kernel, None, [1], [0], [1], False, [0], 1, *[False] * 4),
        (aten._native_batch_norm_legit_functional.default, image, *[channels] * 4, True, 0.1, 1e-5),
        (aten.fake_quantize_per_tensor_affine.default, image, 0.1, 0, -9, 9),
        (aten.fake_quantize_per_channel_affine.default, image, channels, channels.int(), 1, -9, 9),
        (aten.linear.default, image, torch.randn(3, 5), channels),
        (aten.matmul.default, torch.randn(3, 4), image),
        (aten.masked_fill.Scalar, image, image > 0, 1),
        (aten.layer_norm.default, image, [5]),
        (aten.softmax.int, image, 1),
        (aten.log_softmax.int, image, 1),
        (aten.index_select.default, image, 1, torch.tensor([2, 0])),
        (aten.gather.default, image, 1, whole % 3),
        (aten.embedding.default, row, whole % 2),
        (aten.one_hot.default, whole % 3),
        (aten.repeat.default, image, [1, 1, 1, 1]),
        (aten.reshape.default, image, [6, 20]),
        (aten.flatten.using_ints, image, 2),
        *((aten.clone.default, x, {"memory_format": torch.channels_last}) for x in (image, image[:, :1])),
    ]
    for op, *args in calls:
        yield (op, tuple(args[:-1]), args[-1]) if isinstance(args[-1], dict) else (op, tuple(args), {})


@cache
def calls_by_overload(count):
    """About `count` calls `(op, args, kwargs)` under each name such as `aten.add.Tensor`."""
    torch.manual_seed(0)
    found = defaultdict(dict)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for op, args, kwargs in _sampled(count):
            given = tensors_in(args, kwargs)
            if all(x.layout == torch.strided and x.numel() <= _MOST_ELEMENTS for x in given):
                others = [repr(x) for x in tree_leaves((args, kwargs)) if not torch.is_tensor(x)]
                found[op][(*(x.shape for x in given), *others)] = op, args, kwargs
    pick = random.Random(0).sample
    chosen = defaultdict(
        list, {op: pick([*each.values()], min(2 * count, len(each))) for op, each in found.items()}
    )
    for call in _written_out():
        chosen[call[0]].append(call)
    return {str(op).removesuffix(".default"): calls for op, calls in chosen.items()}
