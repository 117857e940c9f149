"""Converts a causal language model with its cache, and times it against PyTorch on one thread.

It fails unless both generate the same tokens. Needs torch, transformers and onnxruntime.

    python examples/chat.py [MODEL [PROMPT]]
"""

import sys
import time

import numpy as np
import onnxruntime
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import torchdown

TOKENS = 48


def convert(model, path):
    """Returns an empty cache for the file."""
    cache = model(torch.tensor([[0]]), use_cache=True).cache
    _, heads, _, width = cache.layers[0].keys.shape
    specs = ["input_ids:i64[batch,seq]", f"cache.*.*:f32[batch,{heads},past,{width}]"]
    summary = torchdown.convert(model, path, specs, example_kwargs={"cache": cache})
    empty = np.zeros((1, heads, 0, width), np.float32)
    return {name: empty for name in summary.inputs if name.startswith("cache.")}


def onnx_stepper(session, cache):
    """A function from new tokens to the scores of the next one, which keeps the cache."""
    cache = dict(cache)
    outputs = ["logits", *(f"{name}.next" for name in cache)]

    def step(tokens):
        logits, *tensors = session.run(outputs, {"input_ids": np.array([tokens]), **cache})
        cache.update(zip(list(cache), tensors))
        return logits[0, -1]

    return step


def torch_stepper(model):
    cache = DynamicCache()
    return lambda tokens: model(torch.tensor([tokens]), cache=cache).logits[0, -1]


def generate(step, prompt):
    """The likeliest tokens, and the CPU seconds that each took."""
    tokens, seconds = [], []
    for _ in range(TOKENS):
        start = time.process_time()
        tokens.append(int(step(tokens[-1:] or prompt).argmax()))
        seconds.append(time.process_time() - start)
    return tokens, seconds


@torch.no_grad()
def main(name="HuggingFaceTB/SmolLM2-135M-Instruct", text="Explain in a few sentences what a compiler does."):
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
        AutoTokenizer.from_pretrained(name),
    )
    prompt = tokenizer(text)["input_ids"]
    if tokenizer.chat_template:
        question = [{"role": "user", "content": text}]
        prompt = tokenizer.apply_chat_template(question, add_generation_prompt=True)["input_ids"]

    start = time.process_time()
    empty = convert(model, "chat.onnx")
    print(f"converted in {time.process_time() - start:.0f} s")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    torch.set_num_threads(1)
    session = onnxruntime.InferenceSession("chat.onnx", options)

    answers = []
    for runtime, step in {
        "PyTorch": torch_stepper(model),
        "ONNX Runtime": onnx_stepper(session, empty),
    }.items():
        tokens, (first, *later) = generate(step, prompt)
        speed = 1 / np.median(later)
        print(f"{runtime}: {1000 * first:.0f} ms for a prompt of {len(prompt)}, then {speed:.1f} tokens/s")
        answers.append(tokens)
    print(tokenizer.decode(answers[1], skip_special_tokens=True))
    if answers[0] != answers[1]:
        sys.exit(f"PyTorch says: {tokenizer.decode(answers[0])}")
    print(f"all {TOKENS} tokens are the same")


if __name__ == "__main__":
    main(*sys.argv[1:])
