"""A sentence encoder on ONNX. Importing this needs the extra `semantic`."""

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from ..net.model_files import model_files

_MOST_TOKENS = 256  # what small encoders are trained on, and about an abstract


class Encoder:
    def __init__(self, model: str, *, offline: bool) -> None:
        tokenizer, weights = model_files(model, offline=offline)
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def vector(self, text: str) -> list[float]:
        """The mean of the tokens' vectors, of length 1.

        One text at a time: with 8-bit weights, a vector would depend on the other texts of its batch.
        """
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS)).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return list(map(float, mean / np.linalg.norm(mean)))
