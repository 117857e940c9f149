"""Scripted branches, loops and containers, against PyTorch on each path."""

import enum
from typing import NamedTuple

import pytest
import torch
from torch import Tensor, nn

from support.harness import check, convert, f32, i64, op_types, save
from torchdown import CompileError


def scripted(function, specs, *runs):
    return check(function, *runs, inputs=specs, via="script")


def refusal(function, specs):
    with pytest.raises(CompileError) as caught:
        convert(save(function, via="script"), specs)
    return str(caught.value)


ROWS = ["f32[n,4]"], (f32(3, 4),), (f32(1, 4),), (f32(6, 4),)
STEERED = ["f32[n,4]", "bool[]"], (f32(3, 4), True), (f32(2, 4), False)
COUNTED = ["f32[n,4]", "i64[]"], (f32(3, 4), 0), (f32(2, 4), 1), (f32(4, 4), 3)


def test_branches_on_rank_fold_and_those_on_size_stay():
    def model(x):
        if x.dim() == 4:
            x = x.permute(0, 2, 3, 1)
        return x[:2] if x.size(0) > 2 else -x

    assert op_types(scripted(model, *ROWS)).count("If") == 1


def test_a_branch_on_an_empty_batch_stays():
    def model(x):
        return torch.ones(4) if x.size(0) == 0 else x.mean(0)

    scripted(model, ["f32[n,4]"], (f32(2, 4),), (f32(0, 4),))


def test_break_continue_and_early_return():
    def model(x, limit: int):
        total = torch.zeros(4)
        for i in range(x.size(0)):
            if i == limit:
                return total, i
            for j in range(i + 1):
                if j == 1:
                    continue
                if j > 2:
                    break
                total = total + x[j]
        return -total, -1

    scripted(model, *COUNTED)


def test_a_while_loop_carries_a_growing_tensor_and_a_float():
    def model(x, limit: int):
        scale = 1.0
        while x.size(0) < limit * 4:
            x, scale = torch.cat([x, x * scale]), scale / 3
        return x, scale

    scripted(model, *COUNTED)


def test_short_loops_unroll_and_long_ones_stay():
    def model(x, trips: int):
        for _ in range(trips):
            x = x.sin()
        return x

    archive = save(model, via="script")
    assert op_types(convert(archive, ["f32[2]", "trips=3"])) == ["Sin"] * 3
    assert "Loop" in op_types(convert(archive, ["f32[2]", "trips=100000"]))


def test_optionals_through_branches_and_loops():
    def model(x, trips: int):
        best: Tensor | None = None
        for i in range(trips):
            best = x + i if best is None else best * 0.5
        return x if best is None else best

    scripted(model, *COUNTED)


def test_sides_may_differ_in_dtype_rank_or_text_if_the_result_does_not():
    def model(x, flag: bool):
        y = x.long() if flag else x * 0.5
        z = x[0] if flag else x
        mode = "floor" if flag else "trunc"
        return y + x, z.sum(), torch.div(x, 0.3, rounding_mode=mode)

    scripted(model, *STEERED)


def test_a_result_whose_type_depends_on_data_is_refused():
    def model(x, flag: bool):
        return x.long() if flag else x

    assert "an ONNX output has one type" in refusal(model, STEERED[0])


def test_a_carried_dtype_changes_after_the_first_trip_only():
    def model(x):
        for _ in range(x.size(0) + 1):
            x = (x + 200) * 0.5  # Wraps around on the first trip.
        return x

    bytes_ = i64(5, low=100, high=200).to(torch.uint8)
    scripted(model, ["u8[n]"], (bytes_,), (bytes_[:1],), (bytes_[:0],))


def after_taking_a_row(rows):
    total = rows[0]
    for k in range(rows.size(0)):
        total = total * 0.5 + rows[k]
    return total


def after_an_assertion(rows):
    assert rows.size(0) != 0
    for _ in range(rows.size(0)):
        rows = rows / 2
    return rows


@pytest.mark.parametrize("model", [after_taking_a_row, after_an_assertion])
def test_a_carried_dtype_is_known_if_there_must_be_a_trip(model):
    scripted(model, ["i64[n,4]"], (i64(1, 4),), (i64(3, 4),))


def test_a_dtype_that_depends_on_whether_there_is_a_trip_is_refused():
    def model(x, trips: int):
        for _ in range(trips):
            x = x / 2
        return x

    assert "dtype" in refusal(model, ["i64[3]", "i64[]"])


def test_a_carried_rank_may_grow_on_the_first_trip():
    def model(x, trips: int):
        total, rows = torch.tensor(0.0), torch.empty(0)
        for _ in range(trips):
            total, rows = total + x, torch.cat([rows, x])
        return total * 2, rows

    scripted(model, *COUNTED)


def test_a_dtype_that_changes_on_every_trip_is_refused():
    def model(x, trips: int):
        for _ in range(trips):
            x = x.long() if x.is_floating_point() else x.float()
        return x

    assert "an ONNX output has one type" in refusal(model, COUNTED[0])


def test_run_time_flags_and_keys_become_branches():
    def model(x, flag: bool):
        attended = nn.functional.scaled_dot_product_attention(x[None], x[None], x[None], is_causal=flag)
        return attended, {2: x, 3: -x}[x.size(0)]

    scripted(model, *STEERED)


def test_a_side_that_raises_is_not_taken_unless_that_is_certain():
    def model(x):
        if x.size(0) > 100:
            raise ValueError(f"too many rows: {x.size(0)}")
        return x + 1

    assert "If" not in op_types(scripted(model, *ROWS))
    assert "too many rows: 200" in refusal(model, ["f32[200,4]"])


def test_lists_of_varying_length():
    def model(x, trips: int):
        rows, sizes = [x, x[:1]], [7]
        for i in range(trips):
            rows.append(x[i:] * 2)
            sizes.append(i * i)
        rows.insert(1, -x)
        sizes.insert(-1, 5)
        last = rows.pop()
        rows[0] = last + 1
        sizes[-1] = 9
        del sizes[0]
        rows = rows[::-1] + rows[1:]
        return torch.cat(rows), len(rows), torch.tensor(sizes * 2), sum(sizes), max(sizes), 4 in sizes, rows

    scripted(model, *COUNTED)


def test_searches_and_comparisons_of_number_lists():
    def model(x, trips: int):
        flags, seen = [trips > 0], [3]
        for i in range(trips):
            flags.append(i > 0)
            seen += [4]
        shape = x.size()
        return (
            any(flags),
            all(flags),
            seen == shape,
            seen != [3],
            shape == [3, 4],
            min(shape),
            [2, 5, 7, 9][trips],
        )

    scripted(model, *COUNTED)


def test_two_names_for_a_list_stay_one_list():
    def model(x, flag: bool):
        first, second = [x], [x + 1]
        chosen = first if flag else second
        chosen[0] = x * 5
        return first[0], second[0]

    scripted(model, *STEERED)


def test_arithmetic_on_run_time_numbers():
    def model(x, k: int):
        n, half = x.size(0), k / 2 + 0.25
        whole = [n // (k - 2), (k - 5) % n, -k, abs(k - 2), min(n, k), n << k, n & k, n | 8, int(half * -3)]
        fractions = [half**2, half // 0.3, half % 0.4, float(n) ** 0.5, max(half, 1.0), round(half * 2)]
        steps = 0
        for i in range(n + 3, k, -2):
            steps += i
        return whole, fractions, divmod(k - 7, n), steps, bool(k), n >= k, not (n == k or half < 1)

    scripted(model, *COUNTED)


def test_math_on_run_time_numbers():
    import math

    def model(x, k: int):
        y = k + 0.5
        return [
            math.sqrt(y),
            math.log(y),
            math.log(y, 3),
            math.exp(y),
            math.sin(y),
            math.fabs(-y),
        ], math.ceil(y)

    scripted(model, *COUNTED)


def test_tolist_and_item():
    def model(x, counts):
        sizes: list[int] = counts.tolist()
        return [part.sum() for part in x.split(sizes)], x[0, 0].item()

    scripted(
        model, ["f32[n,4]", "i64[2]"], (f32(5, 4), torch.tensor([2, 3])), (f32(4, 4), torch.tensor([4, 0]))
    )


class Pair(NamedTuple):
    low: Tensor
    high: Tensor


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


class Accumulator:
    def __init__(self, start: Tensor):
        self.total = start
        self.count = 0

    def add(self, value: Tensor):
        self.total = self.total + value
        self.count += 1


def test_classes_enums_and_named_tuples_dissolve():
    def model(x, trips: int):
        sums = Accumulator(x)
        for _ in range(trips):
            sums.add(x.cos())
        side = Side.LEFT if trips > 1 else Side.RIGHT
        return Pair(sums.total * sums.count, x if side == Side.LEFT else -x)

    assert [value.name for value in scripted(model, *COUNTED).graph.output] == ["low", "high"]


def test_sorting_and_searching_numbers_at_run_time():
    def model(x):
        numbers: list[int] = (x[:, 0] * 3).long().tolist()
        reals: list[float] = x[:, 1].tolist()
        reals.sort(reverse=True)
        few = [x.size(0), 2, x.size(0)]
        few.remove(x.size(0))
        found = numbers.index(numbers[-1]), numbers.count(numbers[0]), few.count(3), few[0]
        return torch.tensor(sorted(numbers)), torch.tensor(reals), found

    scripted(model, *ROWS)


def test_a_guard_that_makes_a_tensor_contiguous():
    def model(x):
        y = x.t()
        if not y.is_contiguous():
            y = y.contiguous()
        z = x[:, ::2]
        return y.view(-1), z if z.is_contiguous() else z.contiguous()

    def other(x):
        return x if x.t().cumsum(0).is_contiguous() else x.contiguous() + 1

    assert "If" not in op_types(scripted(model, *ROWS))
    assert "aten.is_contiguous" in refusal(other, ROWS[0])


def test_an_output_whose_rank_depends_on_a_size_declares_none():
    def model(x):
        squeezed = x[:, None].squeeze()
        return squeezed, squeezed.softmax(-1) @ torch.ones(4, 2), x.squeeze(0), torch.ones(squeezed.shape)

    outputs = scripted(model, *ROWS).graph.output
    assert not any(port.type.optional_type.elem_type.tensor_type.HasField("shape") for port in outputs)
    assert all(port.type.HasField("optional_type") for port in outputs)
    with pytest.raises(CompileError, match="the rank of 'output_0' is not known.*opset from 15"):
        convert(save(model, via="script"), ROWS[0], opset=13)


def test_dicts_and_strings_dissolve():
    def model(x, flag: bool):
        found = {"a_low": x.clamp(max=0.0), "b_high": x.relu()}
        if flag:
            found["a_low"] = -x
        found.setdefault("c_all", x)
        found.update({"d_gone": x})
        found.pop("d_gone")
        return {key.split("_")[1].upper(): value for key, value in found.items()}

    assert [value.name for value in scripted(model, *STEERED).graph.output] == ["LOW", "HIGH", "ALL"]


def test_keys_that_depend_on_data_are_refused():
    def model(x, flag: bool):
        found = {"a": x}
        if flag:
            found["b"] = x
        return found

    assert "which keys a dict has" in refusal(model, STEERED[0])


@pytest.mark.parametrize("via", ["script", "trace"])
def test_a_transformer_encoder_zeroes_its_padding_as_pytorch_does(via):
    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 12, batch_first=True), 2)

        def forward(self, x, padding):
            return self.encoder(x, src_key_padding_mask=padding)

    def batch(*lengths):
        padding = torch.arange(max(lengths)) >= torch.tensor(lengths).unsqueeze(1)
        return f32(*padding.shape, 8), padding

    check(Encoder().eval(), batch(5, 3), batch(2, 7, 4), inputs=["f32[n,t,8]", "bool[n,t]"], via=via)


def spectra_in_a_list(x):
    rows = []
    for i in range(x.size(0)):
        rows.append(torch.fft.fft(x[i]))
    return torch.stack(rows).abs()


def pairs_in_a_list(x):
    rows = []
    for i in range(x.size(0)):
        rows.append(torch.view_as_real(torch.fft.fft(x[i])))
    return torch.view_as_complex(torch.stack(rows)).abs()


def test_a_list_of_varying_length_takes_complex_numbers_only_as_pairs():
    with pytest.raises(CompileError, match=r"cannot hold complex numbers; use torch\.view_as_real"):
        check(spectra_in_a_list, [f32(3, 4)], inputs=["f32[n,4]"], via="script")
    check(pairs_in_a_list, [f32(3, 4)], inputs=["f32[n,4]"], via="script")
