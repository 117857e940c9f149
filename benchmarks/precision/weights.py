"""`--quantize` on pretrained models, beside ONNX Runtime's own quantizer. Needs transformers and onnx-ir."""

import itertools
import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers as hf
from measuring import SENTENCES, First, megabytes, milliseconds, relative_error, row, runner
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

import torchdown


def language_model():
    """The mean divergence of the next token's probabilities, and the time for one token."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = hf.AutoModelForCausalLM.from_pretrained(name, use_cache=False).float()
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    texts = [
        tokenizer(" ".join(pair), return_tensors="pt").input_ids for pair in itertools.pairwise(SENTENCES)
    ]

    def divergence(got, want):
        got, want = (torch.as_tensor(x).double().log_softmax(-1) for x in (got, want))
        return (want.exp() * (want - got)).sum(-1).mean().item()

    return model, "i64[1,t]", texts, texts[0][:, :1], divergence


def text_encoder():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    texts = [tokenizer(text, return_tensors="pt").input_ids for text in SENTENCES]
    return hf.AutoModel.from_pretrained(name), "i64[1,t]", texts, texts[0], relative_error


def classifier():
    """The images are noise with the spectrum of photographs."""
    frequencies = torch.fft.fftfreq(224)[:, None].hypot(torch.fft.rfftfreq(224)).clamp(min=0.01)
    images = torch.fft.irfft2(torch.fft.rfft2(torch.randn(4, 1, 3, 224, 224)) / frequencies)
    images /= images.std()
    model = hf.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    return model, "f32[1,3,224,224]", list(images), images[0], relative_error


def by_onnx_runtime(source, target, bits):
    """It takes only the products whose weight is an initializer, and so no tied one."""
    quantizer = MatMulNBitsQuantizer(onnx.load(source), bits, 32, is_symmetric=True, accuracy_level=4)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


@torch.no_grad()
def measure(title, model, spec, samples, timed, error, folder):
    model = First(model).eval()
    wanted = [model(sample).numpy() for sample in samples]

    def report(way, path):
        run = runner(path)
        errors = [error(run(sample)[0], want) for sample, want in zip(samples, wanted)]
        row(title, way, megabytes(path), np.mean(errors), milliseconds(run, timed))

    torch.jit.trace(model, samples[0], check_trace=False).save(saved := folder / "model.pt")
    torchdown.convert(saved, plain := folder / "plain.onnx", [spec], opset=21)
    report("f32", plain)
    for bits in (8, 4):
        torchdown.convert(saved, path := folder / "small.onnx", [spec], opset=21, quantize=f"int{bits}")
        report(f"int{bits}", path)
        if spec.startswith("i64"):
            by_onnx_runtime(plain, path, bits)
            report(f"int{bits} by ONNX Runtime", path)


def main():
    torch.manual_seed(0)
    logging.disable(logging.WARNING)
    row("Model", "Weights", "MB", "Error", "ms")
    for title, build in {
        "SmolLM2-135M": language_model,
        "MiniLM-L6": text_encoder,
        "ResNet-50": classifier,
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            measure(title, *build(), Path(folder))


if __name__ == "__main__":
    main()
