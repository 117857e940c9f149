"""Step 1 of 2: trace a pretrained ResNet-50 and BERT, and record what PyTorch computes at other sizes.

Needs torch and transformers, and downloads about 550 MB from Hugging Face.

    python examples/pretrained/save.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForImageClassification


class Classifier(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.net = AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")

    def forward(self, pixels):
        return (self.net(pixels).logits,)


class Encoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.bert = AutoModel.from_pretrained("google-bert/bert-base-uncased")

    def forward(self, ids, mask):
        result = self.bert(input_ids=ids, attention_mask=mask)
        return result.last_hidden_state, result.pooler_output


def images(batch):
    return {"pixels": torch.randn(batch, 3, 224, 224)}


def tokens(batch, length):
    mask = torch.ones(batch, length, dtype=torch.int64)
    mask[0, length // 2 :] = 0  # The first sequence is padded.
    return {"ids": torch.randint(1000, 30000, (batch, length)), "mask": mask}


@torch.no_grad()
def save(folder, name, model, example, others):
    torch.jit.trace(model.eval(), tuple(example.values()), check_trace=False).save(folder / f"{name}.pt")
    for number, inputs in enumerate(others):
        outputs = {f"expected_{i}": output for i, output in enumerate(model(**inputs))}
        np.savez(folder / f"{name}.{number}.npz", **inputs, **outputs)
    print(f"saved {folder / name}.pt and {len(others)} samples")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    save(folder, "resnet", Classifier(), images(2), [images(1), images(3)])
    save(folder, "bert", Encoder(), tokens(2, 16), [tokens(1, 9), tokens(3, 40)])
