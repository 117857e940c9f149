import torch

from support.edge_values import EDGES, each, pairs
from support.harness import bools, case, i64, table

LOGICAL = "logical_and logical_or logical_xor"
BITWISE = "bitwise_and bitwise_or bitwise_xor"
SHIFTS = "bitwise_left_shift bitwise_right_shift"

test_logic = table(
    floats=case(each(LOGICAL), *pairs(EDGES)),
    bools=case(each(f"{LOGICAL} {BITWISE}"), bools(4, 1), bools(4)),
    integers=case(each(f"{LOGICAL} {BITWISE}"), i64(4, 1).int(), i64(4)),
    negation=case(lambda p, i, u: (~p, ~i, ~u, i.logical_not()), bools(4), i64(9), i64(4, low=0).byte()),
    operators=case(lambda i: (i & 6, i | 1, i ^ -1, i << 2, i >> 1), i64(9)),
    shifts=case(each(SHIFTS), i64(9, 1) * (2**59 + 1), torch.tensor([0, 1, 31, 62, 63, 64, 70, -1])),
    narrow_shifts=case(each(SHIFTS), i64(9, 1).char() * 13, torch.tensor([0, 1, 7, 8, 9]).char()),
)
