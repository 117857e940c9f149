"""What each op means to the interpreter. Importing a family enters its handlers in `core.table`."""

from . import autocast as autocast
from . import autograd as autograd
from . import checks as checks
from . import control_flow as control_flow
from . import custom as custom
from . import dicts as dicts
from . import gradient_flags as gradient_flags
from . import identity as identity
from . import lists as lists
from . import nested_tensors as nested_tensors
from . import objects as objects
from . import observers as observers
from . import python_ops as python_ops
from . import quantized as quantized
from . import sparse as sparse
from . import splitting as splitting
from . import squeezing as squeezing
from . import strides as strides
from . import tensors as tensors
from . import type_tests as type_tests
