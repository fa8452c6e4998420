"""Writes minilm-reference.json: all-MiniLM-L6-v2 in plain NumPy, from its makers' full-precision weights.

Usage: python minilm-reference.py <model.safetensors> <tokenizer.json>   (needs numpy, safetensors, tokenizers 0.21)
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

TEXTS = ["The cat sleeps on the mat.", "Zoë's CAFÉ in 北京 closed at 9:30!", "rain " * 250 + "and then " + "guitar " * 300]
weights = load_file(sys.argv[1])
tokenizer = Tokenizer.from_file(sys.argv[2])
tokenizer.no_padding()
tokenizer.enable_truncation(256)


def dense(x: np.ndarray, name: str) -> np.ndarray:
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def norm(x: np.ndarray, name: str) -> np.ndarray:
    x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
    return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]


def embed(text: str) -> list[float]:
    ids = tokenizer.encode(text).ids
    word, position, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{i}" for i in range(6)):
        q, k, v = (dense(x, f"{layer}.attention.self.{n}").reshape(-1, 12, 32).swapaxes(0, 1) for n in ("query", "key", "value"))
        attention = np.exp(q @ k.swapaxes(1, 2).astype(float) / math.sqrt(32))
        mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(-1, 384)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        h = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(h * (1 + np.vectorize(math.erf)(h / math.sqrt(2))) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return (x.sum(0) / np.linalg.norm(x.sum(0))).round(4).tolist()


Path(__file__).with_suffix(".json").write_text(json.dumps({text: embed(text) for text in TEXTS}) + "\n")
