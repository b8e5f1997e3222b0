"""The local embedder, in a process of its own: ending it is the one sure way to give its memory back.

Each line of input is a JSON list of texts, and each line of output is a JSON list of vectors.
"""

from __future__ import annotations

import json
import sys

import numpy
import onnxruntime
from tokenizers import Tokenizer

MOST_TOKENS = 256


class Model:
    def __init__(self, weights: str, vocabulary: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        with open(vocabulary, encoding="utf-8") as file:
            described = json.load(file) | {"padding": None, "truncation": None}
        self._tokenizer = Tokenizer.from_str(json.dumps(described)).compile()
        self._unknown = described["model"]["vocab"]["[UNK]"]

    def embed(self, text: str) -> list[float] | None:
        """None for a text that is mostly unknown to the model: all such texts would look alike."""
        *tokens, end = self._tokenizer.encode(text).ids
        foreign = sum(letter.isalpha() and ord(letter) > 0x24F for letter in text)
        if tokens.count(self._unknown) * 3 > len(tokens) or foreign * 2 > sum(map(str.isalpha, text)):
            return None
        ids = numpy.array([[*tokens[: MOST_TOKENS - 1], end]], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return [round(value, 5) for value in self._session.run(None, inputs)[0][0].mean(axis=0).tolist()]


if __name__ == "__main__":
    model = Model(*sys.argv[1:])
    print("ready", flush=True)
    for line in sys.stdin:
        print(json.dumps([model.embed(text) for text in json.loads(line)]), flush=True)
