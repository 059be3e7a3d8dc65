"""Sentence encoders: pretrained networks that turn a whole text into one dense vector."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from crawler import InputError, MissingExtraError

from .matrices import unit_rows

NETWORKS = ("onnx/model.onnx", "model.onnx")
MAX_TOKENS = 256  # unless the encoder's own settings say otherwise
CHARACTERS_PER_TOKEN = 20  # a generous bound, so that the tokenizer never reads the whole of a long text
TOKENS_AT_ONCE = 2048
ADVICE = "name a model with ONNX weights, such as Xenova/all-MiniLM-L6-v2, or its folder"


class Encoder(Protocol):
    """Anything that gives a vector for each of a list of texts, as a `SentenceTransformer` does."""

    def encode(self, texts: list[str], /) -> Any: ...


EncoderLike = str | os.PathLike[str] | Encoder


@dataclass(frozen=True)
class OnnxEncoder:
    """A transformer on ONNX Runtime. It holds its own weights, so a copy or a pickle of it stands alone."""

    name: str
    network: bytes = field(repr=False)
    tokenizer: str = field(repr=False)
    max_tokens: int = MAX_TOKENS
    first_token: bool = False  # pool by taking the first token's vector, and not the mean of all

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        """Texts of like length are run together, so that little time goes on padding."""
        cut = [each[: CHARACTERS_PER_TOKEN * self.max_tokens].encode(errors="replace") for each in texts]
        tokens = [each.ids for each in self._runtime[0].encode_batch([each.decode() for each in cut])]
        order = sorted(range(len(texts)), key=lambda row: -len(tokens[row]))
        vectors, done = [], 0
        while done < len(order):
            rows = order[done : done + max(1, TOKENS_AT_ONCE // max(1, len(tokens[order[done]])))]
            vectors.append(self._run([tokens[row] for row in rows]))
            done += len(rows)
        return np.vstack(vectors)[np.argsort(order)]

    def _run(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        session, lengths = self._runtime[1], np.array([*map(len, tokens)])
        mask = np.arange(max(1, lengths.max())) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": 0 * ids}
        output = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0]
        if output.ndim == 3:
            output = output[:, 0] if self.first_token else np.einsum("dtv,dt->dv", output, mask)
        return unit_rows(output.astype(np.float32))

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        """The tokenizer and the inference session."""
        try:
            import onnxruntime
            import tokenizers
        except ImportError as error:
            raise _missing_extra() from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        try:
            tokenizer = tokenizers.Tokenizer.from_str(self.tokenizer)
            session = onnxruntime.InferenceSession(self.network, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a base class for its errors
            raise InputError(f"The encoder {self.name} cannot be loaded ({error}); {ADVICE}.") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(self.max_tokens)
        return tokenizer.compile(), session

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_runtime"}


def load_encoder(encoder: EncoderLike) -> Encoder:
    """An encoder from a folder, or from the model hub by its name. An object with `encode` is kept as is."""
    if not isinstance(encoder, str | os.PathLike):
        if not callable(getattr(encoder, "encode", None)):
            raise InputError(f"An encoder is a name, a folder or an object with `encode`: {encoder!r:.40}.")
        return encoder
    name = os.fspath(encoder)
    find = _folder_files(Path(name)) if Path(name).is_dir() else _hub_files(name)
    network, tokenizer = next(filter(None, map(find, NETWORKS)), None), find("tokenizer.json")
    if not network or not tokenizer:
        raise InputError(f"{name} has no {'tokenizer.json' if network else NETWORKS[0]}; {ADVICE}.")
    limits, pooling = _settings(find("sentence_bert_config.json")), _settings(find("1_Pooling/config.json"))
    return OnnxEncoder(
        name,
        network.read_bytes(),
        tokenizer.read_text("utf-8"),
        limits.get("max_seq_length") or MAX_TOKENS,
        bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls",
    )


def encode(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    """Texts × dimensions: each text's vector at length 1. There must be at least one text."""
    vectors = np.asarray(encoder.encode(list(texts)), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise InputError(
            f"The encoder gave an array of shape {vectors.shape} for {len(texts):,} texts; "
            "its `encode` must give one vector of finite numbers for each."
        )
    return unit_rows(vectors)


def _settings(file: Path | None) -> Any:
    return json.loads(file.read_bytes()) if file else {}


def _folder_files(folder: Path) -> Callable[[str], Path | None]:
    return lambda file: folder / file if (folder / file).is_file() else None


def _hub_files(name: str) -> Callable[[str], Path | None]:
    try:
        from huggingface_hub import constants, errors, snapshot_download
    except ImportError as error:
        raise _missing_extra() from error
    # People set this to years to mean "never", but the hub's client fails on more than epoll's 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
    wanted = [*NETWORKS, "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json"]
    try:
        return _folder_files(Path(snapshot_download(name, allow_patterns=wanted)))
    except (OSError, errors.HFValidationError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"{name} is no folder, and the model hub did not give it ({cause}); {ADVICE}."
        ) from error


def _missing_extra() -> MissingExtraError:
    return MissingExtraError("A sentence encoder needs more packages; run `pip install 'odpkit[encoder]'`.")
