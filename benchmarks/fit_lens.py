"""Fit an encoder's lens on SemCor, and write it into the package.

    python benchmarks/fit_lens.py semcor3.0 --encoder google-bert/bert-base-uncased --cache vectors

A lens is a discriminant analysis: it finds the directions in which the senses of a word differ
most, against how much the uses of one sense do. Its threshold is fitted on words that
the analysis did not see. After changing a lens, raise `_LAYOUT` in store/cache.py.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from measures import adjusted_rand
from scipy.linalg import eigh
from scipy.sparse import csr_array
from semcor import read_text, text_files

from wordtide.embed.encoder.lens import Lens, lens_file
from wordtide.embed.encoder.transformer import DEFAULT_ENCODER, Encoder
from wordtide.runtime.notes_and_progress import progress
from wordtide.senses.clusters import cluster_by_gap

SIZE = 64  # directions
RIDGE = 0.5  # added to the variance within senses, as a share of its mean
GAPS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.5)  # the thresholds that are tried
LEAST_USES, MOST_USES = 40, 200  # of a word that is clustered to try them
PAIRS = 60  # of one word's uses, at most, to find the scale


def encode_text(encoder: Encoder, uses: pl.DataFrame) -> np.ndarray:
    """One pass over a passage gives the vectors of all its words."""
    vectors = np.empty((len(uses), encoder.dim), np.float16)
    for some in uses.with_row_index("row").partition_by("passage"):
        spans = some.select("start", "stop").rows()
        vectors[some["row"]] = encoder.encode_spans(some["passage"][0], spans)
    return vectors


def read_encoded(files: list[Path], name: str, cache: Path) -> tuple[pl.DataFrame, np.ndarray]:
    """Every tagged use, with its vector. A `word` is a lemma in one part of speech."""
    cache.mkdir(parents=True, exist_ok=True)
    tables, vectors, encoder = [], [], None
    with progress("Encoding", len(files)) as advance:
        for path in files:
            tables.append(read_text(path))
            saved = cache / f"{path.name}.npy"
            if not saved.exists():
                encoder = encoder or Encoder(name, float32=True)
                np.save(saved, encode_text(encoder, tables[-1]))
            vectors.append(np.load(saved))
            advance(1)
    # A sense is written 1:06:00::, for a noun (1) among artefacts (06). 3 and 5 are adjectives.
    part = pl.col("sense").str.head(1).replace("5", "3")
    uses = pl.concat(tables).select(
        "text",
        "lemma",
        "sense",
        word=pl.col("lemma") + part,
        broad_sense=pl.col("sense").str.slice(2, 2),
    )
    return uses.with_row_index("row"), np.concatenate(vectors).astype(np.float32)


def codes(uses: pl.DataFrame, *columns: str) -> np.ndarray:
    return uses.select(pl.struct(columns).rank("dense") - 1).to_series().to_numpy().astype(int)


def group_means(vectors: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = (weights / np.bincount(groups, weights)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups))))) @ vectors


def scatter(departures: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Their weighted covariance, scaled to a mean variance of 1."""
    rows = departures * np.sqrt(weights, dtype=np.float32)[:, None]
    total = (rows.T @ rows).astype(np.float64)
    return total / total.diagonal().mean()


def fit_axes(uses: pl.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """The directions, each weighted by how much better than the median it tells senses apart."""
    senses = codes(uses, "word", "sense")
    sizes = np.bincount(senses)
    centres = group_means(vectors, senses, np.ones(len(senses)))
    # A sense of n uses counts as about √n, so that the commonest verbs do not decide.
    within = scatter(vectors - centres[senses], (sizes[senses] - 1).clip(1) ** -0.5)

    words = np.zeros(len(sizes), int)
    words[senses] = codes(uses, "word")
    weights = np.sqrt(sizes.clip(max=5))
    between = scatter(centres - group_means(centres, words, weights)[words], weights)

    ratios, axes = eigh(between, within + RIDGE * np.eye(len(within)))
    return (axes * (ratios - np.median(ratios)))[:, ::-1][:, :SIZE].astype(np.float32)


def same_sense_distance(uses: pl.DataFrame, points: np.ndarray) -> float:
    """The median distance between two uses of one sense, in different texts."""
    rng = np.random.default_rng(0)
    words = uses.group_by("word", maintain_order=True).agg("row")["row"].to_list()
    pairs = [rng.choice(rows, (min(PAIRS, 2 * len(rows)), 2)) for rows in words if len(rows) > 2]
    first, second = np.concatenate(pairs).T
    senses, texts = codes(uses, "sense"), codes(uses, "text")
    kept = (senses[first] == senses[second]) & (texts[first] != texts[second])
    return float(np.median(np.linalg.norm(points[first[kept]] - points[second[kept]], axis=1)))


def fit_gap(uses: pl.DataFrame, points: np.ndarray) -> float:
    """The threshold whose clusters agree best with WordNet's senses and its broad classes.

    The senses are finer than most readers would make them, and the classes coarser.
    """
    rng = np.random.default_rng(0)
    common = uses.filter(pl.len().over("word") >= LEAST_USES)
    words = common.group_by("word", maintain_order=True).agg("row")["row"].to_list()
    samples = [rng.permutation(rows)[:MOST_USES] for rows in words]
    fine, broad = codes(uses, "sense"), codes(uses, "broad_sense")
    print(f"Adjusted Rand index on {len(samples)} words\n gap  senses  classes")
    agreement = []
    for gap in GAPS:
        found = [(rows, cluster_by_gap(points[rows], gap, seed=0)) for rows in samples]
        with_fine = np.mean([adjusted_rand(fine[rows], labels) for rows, labels in found])
        with_broad = np.mean([adjusted_rand(broad[rows], labels) for rows, labels in found])
        print(f"{gap:4.1f}{with_fine:8.3f}{with_broad:9.3f}", flush=True)
        agreement.append(with_fine + with_broad)
    return GAPS[np.argmax(agreement)]


def fit_lens(uses: pl.DataFrame, vectors: np.ndarray) -> Lens:
    halves = np.array([zlib.crc32(lemma.encode()) % 2 for lemma in uses["lemma"]])
    unseen = np.empty((len(uses), SIZE), np.float32)
    for half in (0, 1):
        others = halves != half
        points = vectors @ fit_axes(uses.filter(others), vectors[others])
        unseen[~others] = points[~others] / same_sense_distance(uses, points)
    axes = fit_axes(uses, vectors)
    axes /= same_sense_distance(uses, vectors @ axes)
    return Lens(vectors.mean(axis=0), axes, fit_gap(uses, unseen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="SemCor 3.0, unpacked")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the vectors")
    parser.add_argument("--texts", type=int, help="use only so many, drawn at random")
    options = parser.parse_args()

    files = text_files(options.folder)
    if not files:
        parser.error(f"{options.folder} holds no brown1/tagfiles")
    drawn = np.random.default_rng(0).permutation(len(files))[: options.texts]
    target = lens_file(options.encoder)
    uses, vectors = read_encoded(
        [files[index] for index in sorted(drawn)], options.encoder, options.cache / target.stem
    )
    lens = fit_lens(uses, vectors)
    lens.save(target)
    print(f"Wrote {target.name}, from {len(uses):,} uses, with a gap of {lens.sense_gap}.")


if __name__ == "__main__":
    main()
