"""The steps of the benchmark that import PyTorch, each in a process of its own.

pytorch_side.py save NAME FOLDER        prints the archive's path and its input spec
pytorch_side.py export NAME ARCHIVE OUT
"""

import sys
from pathlib import Path

import torch
from models import MODELS

step, name, place, *rest = sys.argv[1:]
model = MODELS[name]
if step == "save":
    path = Path(place, f"{name}.pt2" if model.via == "export" else f"{name}.pt")
    if not path.exists():
        model.save(path)
    print(path, model.spec, sep="\n")
elif model.via == "export":
    torch.onnx.export(torch.export.load(place), (), rest[0], dynamo=True)
else:
    options = {"input_names": ["x"], "dynamic_axes": {"x": model.symbols}, "opset_version": 20}
    torch.onnx.export(torch.jit.load(place), (model.example(),), rest[0], dynamo=False, **options)
