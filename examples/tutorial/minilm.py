"""Saves a pretrained sentence encoder as minilm.pt, and some tokenized text as text.npz."""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = [
    "The train to the coast leaves at nine, and is usually late.",
    "A compiler turns one program into another that means the same.",
    "She baked bread while the rain kept everyone indoors.",
    "Interest rates rose for the third time this year.",
]


class Embedder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.bert = AutoModel.from_pretrained(NAME)

    def forward(self, ids, mask):
        states = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1))


tokens = AutoTokenizer.from_pretrained(NAME)(TEXT, padding=True, return_tensors="pt")
torch.jit.trace(Embedder().eval(), (tokens.input_ids, tokens.attention_mask)).save("minilm.pt")
np.savez("text.npz", ids=tokens.input_ids, mask=tokens.attention_mask)
