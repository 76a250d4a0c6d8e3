"""The encoder's speed against a plain Transformers loop over padded batches, on the same uses.

    python benchmarks/encoding.py book.txt

The uses are words drawn from the text, each with a full window on both sides. Their lengths are
then nearly equal, which is the best case for padding. The vectors differ only for a use of over 128
subwords, which the plain loop reads whole.
"""

import argparse
import re
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch
import transformers

from wordtide.embed.encoder.transformer import DEFAULT_ENCODER, Encoder

WIDTH = 200  # characters on each side of a use
BATCH = 32


def sample_uses(text: str, count: int) -> pl.DataFrame:
    words = [word.span() for word in re.finditer(r"\w{4,}", text)]
    spans = np.random.default_rng(0).choice(words, count, replace=False)
    return pl.DataFrame(
        {
            "left": text[max(0, start - WIDTH) : start].partition(" ")[2],
            "match": text[start:stop],
            "right": text[stop : stop + WIDTH].rpartition(" ")[0],
        }
        for start, stop in spans
    )


def plain_loop(tokenizer, model, layer: int, uses: pl.DataFrame) -> np.ndarray:
    vectors = []
    for batch in uses.iter_slices(BATCH):
        inputs = tokenizer(
            ["".join(row) for row in batch.rows()],
            padding=True,
            truncation=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping")
        with torch.inference_mode():
            output = model(**inputs.to(model.device), output_hidden_states=True)
        states = output.hidden_states[layer].cpu()
        for state, spans, (left, match, _) in zip(states, offsets, batch.rows(), strict=True):
            inside = (spans[:, 1] > len(left)) & (spans[:, 0] < len(left + match))
            vectors.append(state[inside].mean(dim=0).numpy())
    return np.array(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", type=Path, help="a text file in UTF-8")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--uses", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    uses = sample_uses(options.text.read_text(encoding="utf-8"), options.uses)
    exact = Encoder(options.encoder, options.device, float32=True)
    default = Encoder(options.encoder, options.device)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.encoder)
    model = transformers.AutoModel.from_pretrained(options.encoder, dtype="float32")
    ways = {
        "plain loop": partial(plain_loop, tokenizer, model.to(exact.device), exact.layer),
        "wordtide, float32": exact.encode,
        f"wordtide, {default.precision}": default.encode,
    }

    seconds, vectors = dict.fromkeys(ways, np.inf), {}
    for _ in range(options.rounds):  # in turn, so that a busy spell slows them alike
        for name, encode in ways.items():
            start = time.perf_counter()
            vectors[name] = encode(uses)
            seconds[name] = min(seconds[name], time.perf_counter() - start)

    print(f"{options.encoder} on {exact.device}: {len(uses):,} uses, best of {options.rounds}")
    print(f"{'':<20}{'uses/s':>8}{'speed-up':>10}{'least cosine to plain':>23}")
    for name, taken in seconds.items():
        cosine = torch.cosine_similarity(*map(torch.tensor, (vectors[name], vectors["plain loop"])))
        ratio = seconds["plain loop"] / taken
        print(f"{name:<20}{len(uses) / taken:>8.1f}{ratio:>9.2f}×{cosine.min():>23.4f}")


if __name__ == "__main__":
    main()
