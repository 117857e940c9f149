"""Makes tiny.pt, the model of the demo and the manual: a traced classifier with random weights."""

import io
import pickle
import re
import zipfile
from pathlib import Path

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(1, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(4))
        self.classifier = nn.Linear(16, 10)

    def forward(self, image):
        x = self.features(image).flatten(1)
        return self.classifier(x).log_softmax(1)


def without_folders(record):
    """Debug records hold stack traces, with the paths of the machine that made them."""
    if isinstance(record, tuple):
        return tuple(map(without_folders, record))
    if isinstance(record, str):
        return re.sub(r"(?m)^.*[/\\](?=(torch|examples)[/\\])", "", record)
    return record


if __name__ == "__main__":
    torch.manual_seed(0)
    saved = io.BytesIO(torch.jit.trace(Net().eval(), torch.zeros(1, 1, 8, 8)).save_to_buffer())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(Path(__file__).with_name("tiny.pt"), "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith(".debug_pkl"):
                content = pickle.dumps(without_folders(pickle.loads(content)), protocol=2)
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
