"""Tiny models with random weights, in folders named like pretrained ones, which transformers prefers."""

import wave

import numpy as np
import tokenizers
import torch
import transformers

WORDS = [
    "?",
    ".",
    "the",
    "cat",
    "is",
    "of",
    "capital",
    "<|startoftranscript|>",
    "<|en|>",
    "<|transcribe|>",
    "<|notimestamps|>",
]
TEXT = {
    **{"vocab_size": 32, "hidden_size": 16, "intermediate_size": 16},
    **{"num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.5},
    **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2},
}
CODERS = {
    **{"d_model": 16, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "encoder_layers": 1, "decoder_layers": 1},
    **{"encoder_attention_heads": 2, "decoder_attention_heads": 2, "init_std": 0.5},
}


def save_with_tokenizer(name, model):
    words = {word: index for index, word in enumerate(["<pad>", "<unk>", "<end>", *WORDS])}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", eos_token="<end>"
    )
    tokenizer.chat_template = "{{ messages[0].content }}"
    tokenizer.save_pretrained(name)
    model.save_pretrained(name)


def save_stand_ins():
    """For the recipes, in the current folder."""
    torch.manual_seed(0)
    encoder = transformers.BertModel(transformers.BertConfig(**TEXT))
    save_with_tokenizer("sentence-transformers/all-MiniLM-L6-v2", encoder)
    chat = transformers.LlamaForCausalLM(transformers.LlamaConfig(**TEXT, num_key_value_heads=1))
    save_with_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct", chat)

    tokens = {name: TEXT[name] for name in ("vocab_size", "pad_token_id", "bos_token_id", "eos_token_id")}
    config = transformers.WhisperConfig(**CODERS, **tokens, max_source_positions=50, decoder_start_token_id=1)
    save_with_tokenizer("openai/whisper-tiny", transformers.WhisperForConditionalGeneration(config))
    transformers.WhisperFeatureExtractor(chunk_length=1).save_pretrained("openai/whisper-tiny")
    with wave.open("speech.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(8000) ** 1.2 / 50)).astype(np.int16).tobytes())

    backbone = transformers.ResNetConfig(
        embedding_size=4, hidden_sizes=[4, 4], depths=[1, 1], layer_type="basic"
    )
    config = transformers.DetrConfig(**CODERS, backbone_config=backbone, num_queries=3)
    transformers.DetrForObjectDetection(config).save_pretrained("facebook/detr-resnet-50")


@torch.no_grad()
def check_recipes(variables):
    """What the recipes leave is what PyTorch gives. That of the chat model asserts it itself."""
    encoder = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    for ids, mask, vector in zip(*variables["tokens"].values(), variables["vectors"], strict=True):
        want = encoder(torch.tensor(ids[mask == 1])[None]).last_hidden_state[0].mean(0)
        np.testing.assert_allclose(vector, want / want.norm(), atol=1e-4)

    whisper = transformers.AutoModelForSpeechSeq2Seq.from_pretrained("openai/whisper-tiny")
    features, text = torch.tensor(variables["first"]["input_features"]), variables["text"]
    logits = whisper(features, decoder_input_ids=torch.tensor([variables["prompt"] + text])).logits
    assert len(set(text)) > 1 and logits[0, 3:-1].argmax(1).tolist() == text

    image = np.random.default_rng(0).integers(0, 256, (50, 70, 3))
    pixels = torch.tensor((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).permute(2, 0, 1)
    want = variables["model"](pixels[None].float())
    _, scores, corners = zip(*variables["detect"](image, threshold=0))
    np.testing.assert_allclose(scores, want.logits[0].softmax(1)[:, :-1].amax(1), atol=1e-4)
    centres = np.reshape(corners, (-1, 2, 2)).mean(1)
    np.testing.assert_allclose(centres, want.pred_boxes[0, :, :2].numpy() * [70, 50], atol=1)
