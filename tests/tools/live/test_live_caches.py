"""Models of transformers, with their caches as arguments and results."""

import copy
import runpy
from pathlib import Path

import pytest
import torch
import transformers
from torch import nn
from transformers import DynamicCache, EncoderDecoderCache

from support.harness import f32, i64
from support.live import Converted, assert_close
from support.pretrained import TEXT, save_with_tokenizer
from torchdown import CompileError

SMALL = {
    **{"vocab_size": 50, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1},
    **{"num_attention_heads": 4, "num_key_value_heads": 2},
}
CACHE = "cache.*.*:f32[batch,2,past,4]"


class Appends(nn.Module):
    def __init__(self, result=lambda y, cache: (y, cache)):
        super().__init__()
        self.result = result

    def forward(self, x, cache):
        start = cache.get_seq_length()
        y = sum(sum(cache.update(x + layer + start, x * 2, layer)).sum(2) for layer in range(2))
        return self.result(y, cache)


def tensors(cache, suffix=""):
    return {f"cache.{i}.{j}{suffix}": layer[j] for i, layer in enumerate(cache) for j in range(2)}


def filled(length, batch=1, layers=2):
    return DynamicCache([(f32(batch, 2, length, 4), f32(batch, 2, length, 4)) for _ in range(layers)])


@pytest.mark.parametrize("example", [DynamicCache, lambda: filled(3)], ids=["empty", "filled"])
def test_a_cache_is_named_by_layer_and_the_example_is_left_alone(example):
    cache = example()
    before = copy.deepcopy(cache)
    file = Converted(Appends(), ["x:f32[batch,2,seq,4]", CACHE], f32(1, 2, 1, 4), cache)
    assert_close(tensors(cache), tensors(before))
    assert not any("get_seq_length" in vars(layer) for layer in cache.layers)
    assert file.inputs == ["x", "cache.0.0", "cache.0.1", "cache.1.0", "cache.1.1"]
    for past in (0, 1, 5):
        got = file(x := f32(2, 2, 3, 4), **tensors(cache := filled(past, batch=2)))
        assert_close(got, {"output": Appends()(x, cache)[0], **tensors(cache, ".next")})


@pytest.mark.parametrize(
    ("result", "names"),
    [
        (lambda y, cache: y, ["output", "cache.0.0.next"]),
        (lambda y, cache: {"y": y, "cache": cache}, ["y", "cache.0.0.next"]),
        (lambda y, cache: {"y": y, "present": cache}, ["y", "present.0.0"]),
    ],
)
def test_the_updated_cache_comes_back_once(result, names):
    file = Converted(Appends(result), None, f32(1, 2, 1, 4), filled(3))
    assert (file.outputs[:2], len(file.outputs)) == (names, 5)


def test_the_layers_of_an_empty_cache_are_found_with_a_mask_that_has_no_past():
    class Masked(nn.Module):
        def forward(self, x, mask, cache):
            return cache.update(x, -x, 0)[0] * mask[:, None]

    file = Converted(Masked(), ["x:f32[batch,2,seq,4]", "mask:f32[past+seq]", CACHE], cache=DynamicCache())
    got = file(x := f32(1, 2, 1, 4), mask := f32(4), **tensors(cache := filled(3, layers=1)))
    assert_close(got["output"], Masked()(x, mask, cache))


@torch.no_grad()
def test_a_language_model_with_a_sliding_window_from_its_specs():
    config = transformers.MistralConfig(**SMALL, sliding_window=3)
    model = transformers.MistralForCausalLM(config).eval()
    file = Converted(model, ["input_ids:i64[batch,seq]", "attention_mask:i64[batch,past+seq]", CACHE])
    assert file.outputs == ["logits", "cache.0.0.next", "cache.0.1.next"]
    for batch, lengths in ((1, [1, 1]), (2, [4, 1, 2])):
        cache, state = DynamicCache(config=config), tensors(filled(0, batch, layers=1))
        for length in lengths:
            ids = i64(batch, length, low=0)
            mask = torch.ones(batch, cache.get_seq_length() + length, dtype=torch.int64)
            mask[1:, 1:2] = 0
            got = file(ids, mask, **state)
            assert_close(got["logits"], model(ids, mask, cache=cache).logits)
            state = {name: got[f"{name}.next"] for name in state}


def test_the_chat_example_generates_the_tokens_of_pytorch(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_with_tokenizer("small", transformers.GPT2LMHeadModel(transformers.GPT2Config(**TEXT)))
    runpy.run_path(Path(__file__).parents[3] / "examples/chat.py")["main"]("small", "the cat is")
    assert "all 48 tokens are the same" in capsys.readouterr().out


def test_caches_with_further_state_are_refused():
    config = transformers.MistralConfig(**SMALL | {"num_hidden_layers": 2}, sliding_window=3)
    x, specs = f32(1, 2, 1, 4), ["x:f32[batch,2,seq,4]", CACHE]
    with pytest.raises(CompileError, match=r"sliding-window layers .* DynamicCache\(\) without a config"):
        Converted(Appends(), specs, x, DynamicCache(config=config))
    with pytest.raises(CompileError, match="a StaticCache cannot be an input"):
        Converted(Appends(), specs, x, transformers.StaticCache(config, 8))
    with pytest.raises(CompileError, match="a Own cannot be an input"):
        Converted(Appends(), specs, x, type("Own", (DynamicCache,), {})())
    with pytest.raises(CompileError, match="needs a spec for both its key and its value"):
        Converted(Appends(), ["cache.*.0:f32[1,2,past,4]"], x, DynamicCache())


def test_cross_attention_follows_self_attention_in_each_layer():
    class Decoder(nn.Module):
        def forward(self, x, cache):
            keys, _ = cache.self_attention_cache.update(x, -x, 0)
            if not cache.is_updated.get(0):
                cache.cross_attention_cache.update(x + 1, x + 2, 0)
            return keys.sum(2) + cache.cross_attention_cache.layers[0].values.sum(2), cache

    x, specs = f32(1, 2, 1, 4), ["cache.*.0:f32[1,2,past,4]", "cache.*.1:f32[1,2,past,4]"]
    first = Converted(Decoder(), specs, x, EncoderDecoderCache(DynamicCache(), DynamicCache()))
    assert first.outputs == ["output", *(f"cache.0.{i}.next" for i in range(4))]
    cache = EncoderDecoderCache(filled(2, layers=1), filled(5, layers=1))
    later = Converted(Decoder(), specs, x, cache)
    assert later.outputs == first.outputs[:3]
    cross = {f"cache.0.{i + 2}": each for i, each in enumerate(tensors(cache.cross_attention_cache).values())}
    got = later(x=x, **tensors(cache.self_attention_cache), **cross)
    assert_close(got["output"], Decoder()(x, cache)[0])
