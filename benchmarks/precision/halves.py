"""`--dtype` on pretrained models: size, error and latency. Needs transformers.

Errors are relative to PyTorch in f32. "Every op rounded" is ONNX's reference evaluator, which rounds as a GPU
does, and "Blanket cast" is `model.to(dtype)` in PyTorch. Times are of ONNX Runtime's CPU provider.
"""

import copy
import sys
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
import transformers as hf
from measuring import SENTENCES, megabytes, milliseconds, relative_error, row, runner

import torchdown

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.rounding import run_rounding

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


class ByName(torch.nn.Module):
    def __init__(self, model, names):
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *args):
        return self.model(**dict(zip(self.names, args)))[0]


def tokens(name, texts):
    return dict(hf.AutoTokenizer.from_pretrained(name)(texts, padding=True, return_tensors="pt"))


def text_encoder(name="sentence-transformers/all-MiniLM-L6-v2"):
    return hf.AutoModel.from_pretrained(name), tokens(name, SENTENCES[:4])


def translator(name="google-t5/t5-small"):
    inputs = tokens(name, [f"translate English to German: {text}" for text in SENTENCES[:2]])
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(name)
    inputs["decoder_input_ids"] = model.generate(**inputs, max_new_tokens=24)
    return model, inputs


def language_model(name="HuggingFaceTB/SmolLM2-135M-Instruct"):
    """Late in its context, where f16 cannot tell one position from the next."""
    ids = tokens(name, [" ".join(SENTENCES[:3])])["input_ids"]
    inputs = {
        "input_ids": ids,
        "attention_mask": ids * 0 + 1,
        "position_ids": torch.arange(ids.numel())[None] + 8000,
    }
    return hf.AutoModelForCausalLM.from_pretrained(name), inputs


def classifier(name="microsoft/resnet-50"):
    """The image is smoothed noise."""
    image = torch.nn.functional.interpolate(torch.randn(1, 3, 28, 28), scale_factor=8, mode="bicubic")
    return hf.AutoModelForImageClassification.from_pretrained(name), {"pixel_values": image}


def measure(title, model, inputs, folder):
    model.config.use_cache = False
    model, args = ByName(model.float(), list(inputs)).eval(), tuple(inputs.values())
    want, archive, path = model(*args), folder / "model.pt2", folder / "model.onnx"
    torch.export.save(torch.export.export(model, args), archive)
    for dtype, in_torch in TYPES.items():
        torchdown.convert(archive, path, dtype=dtype, keep_io_types=True)
        proto, run = onnx.load(path), runner(path)
        blanket = copy.deepcopy(model).to(in_torch)(
            *(x.to(in_torch) if x.is_floating_point() else x for x in args)
        )
        results = run(*args)[0], run_rounding(proto, *args)[0], blanket.float()
        casts = sum(node.op_type == "Cast" for node in proto.graph.node)
        errors = (relative_error(result, want) for result in results)
        row(title, dtype, megabytes(path), str(casts), *errors, milliseconds(run, *args, runs=7))


MODELS = {
    "MiniLM": text_encoder,
    "t5-small": translator,
    "flan-t5-small": lambda: translator("google/flan-t5-small"),
    "SmolLM2-135M": language_model,
    "ResNet-50": classifier,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    row("Model", "Type", "MB", "Casts", "Error", "Every op rounded", "Blanket cast", "ms")
    row(*["---"] * 8)
    for title in sys.argv[1:] or MODELS:
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
            measure(title, *MODELS[title](), Path(scratch))
