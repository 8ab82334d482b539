"""The files of a sentence encoder, from a folder or from Hugging Face, whose client keeps them."""

from contextlib import suppress
from pathlib import Path

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""In order of preference: 8-bit weights are a quarter of the download."""


def model_files(model: str, *, offline: bool) -> tuple[Path, Path]:
    """The tokenizer and the weights. Files that are here already cost no request."""
    folder = Path(model).expanduser()
    if folder.is_absolute() or model.startswith("."):
        weights = [folder / name for name in WEIGHTS if (folder / name).is_file()]
        if not weights or not (folder / TOKENIZER).is_file():
            raise FileNotFoundError(f"The folder must have {TOKENIZER} and model.onnx.")
        return folder / TOKENIZER, weights[0]
    with suppress(FileNotFoundError):
        return _from_hub(model, downloaded_only=True)
    if offline:
        raise FileNotFoundError("It has not been downloaded, and refdesk is offline.")
    return _from_hub(model, downloaded_only=False)


def _from_hub(model: str, *, downloaded_only: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    tokenizer = Path(hf_hub_download(model, TOKENIZER, local_files_only=downloaded_only))
    for name in WEIGHTS:
        with suppress(EntryNotFoundError):
            return tokenizer, Path(hf_hub_download(model, name, local_files_only=downloaded_only))
    raise FileNotFoundError("No ONNX weights could be had.")
