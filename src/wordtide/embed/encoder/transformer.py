"""One vector for each use of a word, from a Transformer encoder."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordtide.runtime.errors import WordtideError, require
from wordtide.runtime.messages import FileName, Message, Option

DEFAULT_ENCODER = "google-bert/bert-base-uncased"

_DEPTH = 0.75  # the layers above this serve the training task, and tell senses apart no better
_WINDOW = 128  # subwords that the model reads of one use
_MARKERS = ("<t>", "</t>")
_CHUNK = 8192  # uses that are tokenised at a time
_CPU_BATCH, _GPU_BATCH = 1024, 16384  # in subwords: a CPU is fastest while its cache holds them


class _Input(NamedTuple):
    ids: list[int]
    pooled: slice  # the positions whose mean is the use's vector


class Encoder:
    """A Hugging Face encoder, by name or folder.

    A use's vector is the mean of its match's subwords, three quarters of the way up the model.
    XL-LEXEME (Cassotti and others 2023) and the models tuned from it are read as they were
    trained: the match stands between <t> and </t>, and the vector is the mean of the last layer.

    A processor with bfloat16 instructions uses them, unless `float32` is set. The vectors
    depend on `name`, `layer` and `precision`, and not on which uses are encoded together.
    """

    def __init__(
        self, name: str = DEFAULT_ENCODER, device: str = "auto", *, float32: bool = False
    ) -> None:
        self._torch = torch = require("torch", "contextual", "A contextual model")
        transformers = require("transformers", "contextual", "A contextual model")
        self.name = name
        self.device = _find_device(torch, device)
        abilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
        halve = self.device == "cpu" and abilities.get("avx512_bf16") and not float32
        self.precision = "bfloat16" if halve else "float32"

        with _loading(name, transformers.logging):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.is_encoder_decoder:
                raise ValueError("it is an encoder-decoder model")
            self._tokenizer = tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("it has no tokenizer that gives character offsets")
            self._marked = "xl-lexeme" in name.lower() or _MARKERS[0] in tokenizer.get_added_vocab()
            if not self._marked:
                config.num_hidden_layers = math.ceil(_DEPTH * config.num_hidden_layers)
            model, report = transformers.AutoModel.from_pretrained(
                name,
                config=config,
                dtype=self.precision,
                trust_remote_code=False,
                output_loading_info=True,
            )
            # Transformers fills in missing weights at random. Only the pooler's go unused.
            if any(not key.startswith("pooler.") for key in report["missing_keys"]):
                raise ValueError("some of its weights are missing")
            self._model = model.to(self.device).eval()

        frame = tokenizer("a", return_special_tokens_mask=True)
        inside = np.flatnonzero(np.logical_not(frame["special_tokens_mask"]))
        self._opening: list[int] = frame["input_ids"][: inside[0]]
        self._closing: list[int] = frame["input_ids"][inside[-1] + 1 :]
        self._room = min(_WINDOW, tokenizer.model_max_length) - len(self._opening + self._closing)
        self.dim: int = config.hidden_size
        self.layer: int = config.num_hidden_layers

    def encode(
        self, uses: pl.DataFrame, advance: Callable[[float], None] | None = None
    ) -> np.ndarray:
        """A float32 row for each use, from its columns `left`, `match` and `right`.

        The model reads up to 128 subwords around the match. `advance` is told how many more uses
        are done.
        """
        vectors = np.empty((len(uses), self.dim), np.float32)
        budget = _CPU_BATCH if self.device == "cpu" else _GPU_BATCH
        texts = uses.select(pl.col("left", "match", "right").cast(pl.String).fill_null(""))
        for first in range(0, len(texts), _CHUNK):
            inputs = list(self._inputs(texts.slice(first, _CHUNK)))
            lengths = np.array([len(one.ids) for one in inputs])
            # A batch holds one length: no work goes on padding, and no use affects another.
            for length in np.unique(lengths):
                rows = np.flatnonzero(lengths == length)
                for batch in np.array_split(rows, math.ceil(len(rows) * length / budget)):
                    vectors[first + batch] = self._run([inputs[row] for row in batch])
                    if advance:
                        advance(len(batch))
        return vectors

    def encode_spans(self, passage: str, spans: list[tuple[int, int]]) -> np.ndarray:
        """A row for each range of characters, from one reading of the whole of a short passage."""
        split = self._split([passage], return_offsets_mapping=True)
        states = self._states([self._opening + split["input_ids"][0] + self._closing])[0]
        starts, ends = np.transpose(split["offset_mapping"][0])
        subwords = states[len(self._opening) :][: len(starts)]
        return np.stack([subwords[(ends > a) & (starts < b)].mean(axis=0) for a, b in spans])

    def _run(self, batch: list[_Input]) -> np.ndarray:
        states = self._states([one.ids for one in batch])
        return np.stack([s[one.pooled].mean(axis=0) for s, one in zip(states, batch, strict=True)])

    def _states(self, batch: list[list[int]]) -> np.ndarray:
        torch = self._torch
        ids = torch.tensor(batch, device=self.device)
        with torch.inference_mode():
            output = self._model(input_ids=ids, attention_mask=torch.ones_like(ids))
        return output.last_hidden_state.float().cpu().numpy()

    def _inputs(self, texts: pl.DataFrame) -> Iterator[_Input]:
        located = self._mark(texts) if self._marked else self._locate(texts)
        for match, (ids, start, stop) in zip(texts["match"], located, strict=True):
            spare = self._room - (stop - start)
            if start == stop or spare < 0:
                cause = "is too long" if spare < 0 else "has no character that it knows"
                raise WordtideError(
                    Message(
                        'The encoder "',
                        FileName(self.name),
                        f'" cannot read "{match[:80]}", which {cause}.',
                    ),
                    advice=Message(
                        "Mark a word or a short phrase, or choose another ", Option("encoder"), "."
                    ),
                )
            begin = max(0, min(start - spare // 2, len(ids) - self._room))
            shift = len(self._opening) - begin
            yield _Input(
                self._opening + ids[begin : begin + self._room] + self._closing,
                slice(None) if self._marked else slice(start + shift, stop + shift),
            )

    def _locate(self, texts: pl.DataFrame) -> Iterator[tuple[list[int], int, int]]:
        """Each use's subwords, and the range of them that overlaps its match."""
        rows = texts.rows()
        split = self._split(["".join(row) for row in rows], return_offsets_mapping=True)
        for (left, match, _), ids, offsets in zip(
            rows, split["input_ids"], split["offset_mapping"], strict=True
        ):
            starts, ends = np.reshape(offsets, (-1, 2)).T
            start = int((ends <= len(left)).sum())
            yield ids, start, int((starts < len(left) + len(match)).sum()) if match else start

    def _mark(self, texts: pl.DataFrame) -> Iterator[tuple[list[int], int, int]]:
        """Each use's subwords, with the match between markers. XL-LEXEME splits each part alone."""
        begin, end = self._tokenizer(list(_MARKERS), add_special_tokens=False)["input_ids"]
        parts = (self._split(column.to_list())["input_ids"] for column in texts)
        for left, match, right in zip(*parts, strict=True):
            target = begin + match + end if match else []
            yield left + target + right, len(left), len(left) + len(target)

    def _split(self, texts: list[str], **options: bool) -> Any:
        # A "[SEP]" or "<s>" in a document is text, not a signal to the model.
        return self._tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False, **options
        )


def _find_device(torch: Any, wanted: str) -> str:
    present = [
        *(["cuda"] if torch.cuda.is_available() else []),
        *(f"cuda:{index}" for index in range(torch.cuda.device_count())),
        *(["mps"] if torch.backends.mps.is_available() else []),
        "cpu",
    ]
    if wanted not in ("auto", *present):
        raise WordtideError(
            f'PyTorch finds no device "{wanted}" on this computer.',
            advice=Message("Give ", Option("device"), f" one of: auto, {', '.join(present)}."),
        )
    return present[0] if wanted == "auto" else wanted


@contextmanager
def _loading(name: str, logging: Any) -> Iterator[None]:
    """Keep Transformers quiet, and put its many kinds of failure in our words."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise WordtideError(
            Message(
                'The encoder "',
                FileName(name),
                f'" cannot be loaded: {cause}.\n',
                "A name needs the internet the first time.",
            ),
            advice=Message(
                "Give ",
                Option("encoder"),
                f" the name of an encoder on huggingface.co, such as {DEFAULT_ENCODER}, ",
                "or a folder that holds one.",
            ),
        ) from error
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
