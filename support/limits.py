"""The stated limits. Each lies well above real models, and a file that passes one is refused."""

MAX_RANK = 64
"""Dimensions of one tensor, as in NumPy."""

# Archives and pickles
MAX_MEMBER_BYTES = 128 << 20
"""Of one archive member that is read into memory: code, a pickle or a graph, but not a weight."""
MAX_INFLATED_BYTES = 1 << 30
MAX_INFLATION_RATIO = 20
"""Members and `expand`ed tensors may come to MAX_INFLATED_BYTES, plus this many times the archive's size."""
MAX_EXPANDED_TENSOR_BYTES = 1 << 30
"""Of a saved tensor that is larger than its storage, as after `expand`."""
MAX_PICKLE_STEPS = 10_000_000
"""Instructions in one pickle. This also bounds its stack and its memo."""
MAX_PICKLE_VALUES = 5_000_000
"""Values in one pickle, where a shared one counts at each use."""
MAX_PICKLE_NESTING = 150
"""Containers and objects inside each other. Each level of submodules takes two."""

# TorchScript code
MAX_CODE_BYTES = 16 << 20
"""Of one file of code. Its syntax tree takes over a hundred times as much."""
MAX_TYPE_PARTS = 20_000
"""Types inside one type, such as a tuple of tuples."""
MAX_INDEXED_MODULES = 64
"""In a ModuleList or ModuleDict that the code indexes with a computed value. Each nests one branch."""

# torch.export graphs
MAX_JSON_CONTAINERS = 10_000_000
"""Objects and arrays in one JSON record."""
MAX_SUBGRAPH_NESTING = 32
"""Branches, loops and wrappers inside each other."""
MAX_CONDITION_NESTING = 3
"""Loops inside the conditions of loops. Each level doubles the code."""

# Inlining and specializing
MAX_CALL_DEPTH = 100
"""Calls inside each other. TorchScript has no recursion, so a file that has any ends here."""
MAX_INLINED_OPS = 1_000_000
"""Ops in the model once every call is inlined."""
MAX_EXTRA_STEPS = 200_000
"""Ops that `specialize` may visit in unrolling loops and settling their types, beyond ten visits each."""
MAX_LOWERED_OPS = 10_000
"""ONNX ops for one PyTorch op, such as an `unbind` along a long axis."""
MAX_LIST_LENGTH = 1_000_000
"""Of a list or string that is computed when converting."""
MAX_CONSTANT_BYTES = 256 << 20
"""Of a constant that a lowering computes."""

# Caffe2 nets
MAX_SUBNET_NESTING = 24
"""Branches and loops inside each other."""
MAX_LOOP_NESTING = 4
"""Loops inside each other. Each level converts its subnets several times, to settle their types."""
MAX_FILL_BYTES = 1 << 30
"""Of the tensor that one ConstantFill makes."""
MAX_NET_TEXT_BYTES = 256 << 20
"""Of a net in protobuf's text format, which is parsed in Python."""
