"""Seeded mutation fuzzing. A target may return or raise CompileError, and nothing else.

Each target runs a short fixed round; FUZZ_SEED picks another. With atheris installed,

    FUZZ_SECONDS=600 pytest -s tests/frontends/fuzz/test_fuzz_mlir.py::test_ir_text

runs one target for that long, with coverage to guide the same mutations.
"""

import copy
import os
import pickle
import random
import sys
import tempfile
import warnings
from pathlib import Path

SECONDS = int(os.environ.get("FUZZ_SECONDS", 0))
if SECONDS:
    import atheris

    atheris.instrument_imports(include=["torchdown"]).__enter__()

from torchdown.support.diagnostics import CompileError  # noqa: E402

ODD_NUMBERS = [0, 1, -1, 2, 7, 255, 2**31, -(2**31), 2**62, 2**63, -(2**63) - 1, 10**30]
ODD_TEXT = [
    "",
    " ",
    "\n",
    "\0",
    "é",
    "٣",
    '"',
    "'",
    "\\",
    "1e999",
    "9" * 5000,
    "(" * 300,
    *"()[]{}<>,.:=*?!-",
]
ODD_VALUES = [None, True, False, 0.5, float("inf"), float("nan"), [], {}, [[]], "\ud800", *ODD_NUMBERS]


def fuzz(target, seeds, mutate, rounds=300):
    """Call `target` on each seed, which it must accept, and then on `mutate(random, seed, seeds)`."""
    rng = random.Random(int(os.environ.get("FUZZ_SEED", 0)))

    def attempt(sample):
        try:
            target(sample)
        except CompileError:
            pass
        except Exception as error:
            error.add_note(f"The input was {sample!r:.3000}")
            raise

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in seeds:
            target(seed)
        if SECONDS:
            _guided(attempt, seeds, mutate)
        for _ in range(rounds):
            sample = rng.choice(seeds)
            for _ in range(rng.choice([1, 1, 1, 2, 4])):
                sample = mutate(rng, sample, seeds)
            attempt(sample)


def _guided(attempt, seeds, mutate):
    """Hand the process over to libFuzzer, whose inputs are our samples, pickled."""

    def mutator(data, most, number):
        rng = random.Random(number)
        changed = pickle.dumps(mutate(rng, pickle.loads(data) if len(data) > 1 else rng.choice(seeds), seeds))
        return changed if len(changed) <= most else data

    folder = Path(tempfile.mkdtemp())
    for i, seed in enumerate(seeds):
        (folder / str(i)).write_bytes(pickle.dumps(seed))
    flags = [f"-max_total_time={SECONDS}", "-max_len=1000000", "-cross_over=0", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(folder), "-timeout=120", "-rss_limit_mb=4096", *flags],
        lambda data: attempt(pickle.loads(data)) if len(data) > 1 else None,
        custom_mutator=mutator,
    )
    atheris.Fuzz()


def _splice(rng, sample, seeds, odd):
    start = rng.randrange(len(sample) + 1)
    end = start + rng.choice([0, 1, 1, 2, 4, 16, len(sample)])
    other = rng.choice(seeds)
    at = rng.randrange(len(other) + 1)
    middle = rng.choice([odd[:0], odd, odd, other[at : at + rng.randrange(1, 40)], sample[start:end] * 2])
    return sample[:start] + middle + sample[end:]


def mutate_bytes(rng, sample, seeds):
    width = rng.choice([1, 1, 1, 2, 4, 8])
    number = rng.choice([rng.getrandbits(64), rng.choice(ODD_NUMBERS)]) % 256**width
    odd = number.to_bytes(width, "little")
    if rng.random() < 0.4:
        return _splice(rng, sample, seeds, odd)
    at = rng.randrange(len(sample) + 1)
    return sample[:at] + odd + sample[at + width :]


def mutate_text(rng, sample, seeds):
    return _splice(rng, sample, seeds, str(rng.choice(rng.choice([ODD_TEXT, ODD_NUMBERS]))))


def _places(tree):
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    return [place for key in keys for place in [(tree, key), *_places(tree[key])]]


def mutate_json(rng, sample, seeds):
    """Drop or replace one value, mostly by one that has the same key elsewhere and so looks plausible."""
    sample = copy.deepcopy(sample)
    if not (places := _places(sample)):
        return sample
    holder, key = rng.choice(places)
    alike = [other[name] for other, name in _places(rng.choice(seeds)) if name == key]
    draw = rng.random()
    if draw < 0.1:
        del holder[key]
    elif draw < 0.25 and isinstance(holder[key], str):
        holder[key] = mutate_text(rng, holder[key], [holder[key]])
    elif draw < 0.7 and alike:
        holder[key] = copy.deepcopy(rng.choice(alike))
    else:
        holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return sample
