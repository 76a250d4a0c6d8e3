"""The context test's score and verdicts: one measure for every term, and one order."""

import itertools

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted
from scipy.stats import false_discovery_control

from wordtide.change.methods.context_test import fold_sums, statistics, verdicts
from wordtide.change.methods.context_test.scoring import ContextTest
from wordtide.compare import sliding_windows
from wordtide.compare.comparison import Comparison
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import parse
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.runtime.notes_and_progress import watching
from wordtide.store import Store


def context_test(study, **options):
    corpus = Corpus(Store(study.path))
    comparison = Comparison.between(corpus, None, None, {"k": 10, **options})
    return ContextTest("context", Models(corpus), comparison)


def assert_one_row(study, typings, **options):
    table = study.drift(words=typings, **options)
    assert len(table) == len(typings)
    assert table["score"].null_count() == 0
    assert [column.name for column in table if column.n_unique() > 1] == ["word"]


@pytest.mark.parametrize("options", [{}, {"balance": "none"}, {"unit": "block", "where": "kind=a"}])
def test_any_way_of_typing_the_same_uses_gives_the_same_row(trained, options):
    rng = np.random.default_rng(len(options))
    for topic in rng.choice(list(WORDS), 2, replace=False):
        word, other = rng.choice(WORDS[topic], 2, replace=False)
        family = [f"{word}|{other}", f"{other}|{word}", f"zzqq|{other}|{word}"]
        for typings in (
            [word, f"{word}|zzqq", f"zzqq|{word.upper()}", f"{word}|{word} zzqq"],
            family,
            [f"{word} *", f"{word} *|zzqq"],
        ):
            assert_one_row(trained, typings, **options)
    assert_one_row(trained, [MOVER, "engin*", "*ngine", f"{MOVER}|eng*"], **options)


def test_a_joined_phrase_and_a_flagged_word_keep_their_rows_however_they_are_typed(study_of):
    rows = planted()
    for row in rows:
        text = row["text"].replace(MOVER, "steam engine").replace(" cousin", " Rose")
        row["text"] = text.replace("Cousin", "Rose")
    study = study_of(rows)
    study.slice(every=50)
    study.train(**QUICK)
    unjoined = study.drift(words="steam engine")["score"].item()
    study.train(**QUICK, phrases=["steam engine"])
    assert_one_row(study, ["rose", "rose|zzqq"])
    assert study.drift(words="rose|zzqq")["flag"].item() == "name"
    assert_one_row(study, ["steam engine", "steam engine|zzqq"])
    assert study.drift(words="steam engine")["score"].item() == pytest.approx(unjoined, rel=0.1)


def test_a_word_measured_from_its_uses_as_a_phrase_is_gets_its_own_verdict(trained):
    test, words = context_test(trained), [MOVER, "ship", "the"]
    for word in words:
        term = parse(test.models.corpus, word)
        sums, mass = (part[None] for part in test.folds.of_term(term))
        signs = statistics.random_signs(statistics.FOLDS, 1, seed=0)
        from_uses, _ = verdicts.measure(sums, mass, QUICK["dim"], signs)
        stored, _ = verdicts.measure(*test.sums_of(word), QUICK["dim"], signs)
        # They differ only because stored sums are rounded to a byte.
        assert verdicts.size(from_uses) == pytest.approx(verdicts.size(stored), abs=0.01)
        assert from_uses["strength"] == pytest.approx(stored["strength"], abs=0.25)


@pytest.mark.parametrize(("unit", "size"), [("author", 1), ("block", 2)])
def test_a_words_sums_are_the_same_however_they_are_made(study_of, monkeypatch, unit, size):
    rng = np.random.default_rng(size)
    common = ["ship", "sea", "barn", "field", "the", "of"]

    def text():
        """With long runs of words that are too rare to have vectors."""
        words = rng.choice(common, 300).tolist()
        at = rng.integers(300)
        words[at:at] = ["".join(rng.choice(list("bcdfgh"), 8)) for _ in range(30)]
        return " ".join(words)

    rows = [{"text": text(), "year": 1800 + n % 4, "author": f"a{n % 7}"} for n in range(40)]
    study = study_of(rows)
    study.slice(every=1)
    study.train(**QUICK)
    corpus = Corpus(Store(study.path))
    whole = Comparison.throughout(corpus, {"unit": unit})
    comparison = sliding_windows.pooled(whole, sliding_windows.slide(whole.labels, size))
    found = []
    for common_uses, from_uses in [(1, 0), (10**6, 0), (10**6, 6)]:  # stored; a pass; searched
        monkeypatch.setattr(fold_sums, "_COMMON_USES", common_uses)
        monkeypatch.setattr(fold_sums, "_FROM_USES", from_uses)
        for name in ("folds", "word-sums"):
            for file in study.path.glob(f"cache/{name}-*"):
                file.unlink()
        folds = fold_sums.Folds(features_of(Models(corpus)), comparison)
        found.append(folds.of_words(np.arange(len(common))))
    (sums, mass), *others = found
    assert mass.any(axis=2).all()
    for other_sums, other_mass in others:
        assert other_mass == pytest.approx(mass, rel=1e-5)
        steps = np.abs(sums).max(axis=-1, keepdims=True) / 127 + 1e-4
        assert (np.abs(other_sums - sums) <= 1.1 * steps).all()


def test_one_note_says_what_the_ranking_found(trained):
    with watching() as watch:
        table = trained.drift(all=True)
    (finding,) = [str(note) for note in watch.notes if note.kind == "finding"]
    assert finding.startswith(f"For {(table['q'] < 0.05).sum()} of the {len(table)} words tested")
    assert finding.endswith("stands out. Chance is judged by the differences between authors.")


def test_the_finding_counts_the_words_that_the_ranking_shows(trained, monkeypatch):
    def flag_the_mover(models, comparison, words):
        return words.to_frame().with_columns(flag=pl.when(word=MOVER).then(pl.lit("name")))

    standing = trained.drift()["stands_out"].sum()
    monkeypatch.setattr("wordtide.change.ranking.flags", flag_the_mover)
    with watching() as watch:
        assert trained.drift()["stands_out"].sum() == standing - 1 == 0
    assert "none stands out, apart from 1 flagged word" in " ".join(map(str, watch.notes))


def test_a_ranking_of_very_little_text_comes_with_a_warning(trained):
    with watching() as watch:
        trained.drift(where=[f"id={year}-{n}" for year in (1800, 1900) for n in range(4)])
    assert any(x.warning and "only 9,600 words of text" in str(x) for x in watch.notes)


def test_balancing_changes_only_the_weights(trained):
    # Each slice has the same mix of a column that has one value, so every weight is 1.
    even = trained.drift(all=True, where="kind=a", balance="kind")
    none = trained.drift(all=True, where="kind=a", balance="none")
    assert even.select("word", "score", "p").equals(none.select("word", "score", "p"))


def test_a_strength_is_the_distance_over_its_spread_under_all_flips():
    rng = np.random.default_rng(0)
    sums, mass = rng.normal(size=(1, 2, 4, 3)), rng.uniform(1, 4, (1, 2, 4))
    signs = np.array(list(itertools.product([-1.0, 1.0], repeat=8)))
    departures = sums - mass[..., None] * sums.sum(axis=(1, 2)) / mass.sum()
    distances = statistics.squared_distance(signs.reshape(-1, 2, 4, 1) * departures, mass)
    strength, flipped = statistics.strengths(sums, mass, signs.T)
    assert flipped[0] == pytest.approx(distances / distances.std(), abs=1e-5)
    assert strength[0] == pytest.approx(distances[-1] / distances.std(), abs=1e-5)


def test_where_every_word_drifts_the_score_is_the_size_and_the_largest_stand_out():
    rng = np.random.default_rng(0)
    before = rng.normal(size=(300, 30))
    after = before + 0.5 * rng.normal(size=before.shape)
    after[:6] = -before[:6]
    after[6:12] = 0  # these lose their company, which is half as far
    mass = np.full((300, 2, 16), 10, np.float32)
    means = np.stack([before, after], axis=1)[:, :, None]
    sums = (10 * means + rng.normal(size=(300, 2, 16, 30))).astype(np.float32)
    measures, flipped = verdicts.measure(sums, mass, 30, statistics.random_signs(16, 100, 0))
    table = verdicts.Baseline(verdicts.summarized(measures, flipped)).judge(measures)
    true = np.square(after - before).sum(axis=1) / (before**2 + after**2).sum(axis=1)
    assert table["q"].max() < 0.05
    assert table["score"].to_numpy() == pytest.approx(true, abs=0.02)
    assert table["stands_out"][:12].all()
    assert 25 <= table["stands_out"].sum() <= 30


def vocabulary(rng, changed):
    """A baseline of 500 words, rare and common, of which a share changed."""
    measures = np.zeros(500, verdicts.MEASURES)
    measures["length"] = rng.uniform(0.1, 1, 500)
    measures["noise"] = 10 ** rng.uniform(-3, -0.5, 500)
    true = np.where(rng.random(500) < changed, rng.random(500) ** 3, 0) * measures["length"]
    measures["distance"] = rng.normal(true, measures["noise"])
    measures["strength"] = measures["distance"] / measures["noise"]
    flipped = rng.normal(size=(500, 200))
    return verdicts.Baseline(verdicts.summarized(measures, flipped)), flipped


@pytest.mark.parametrize("changed", [0, 0.02, 0.3, 1])
def test_no_score_is_negative_and_no_doubtful_word_is_above_one_that_stands_out(changed):
    for seed in range(10):
        baseline, flipped = vocabulary(np.random.default_rng(seed), changed)
        table = baseline.judge(baseline.vocabulary)
        assert table["score"].min() >= 0
        assert table["q"].to_numpy() == pytest.approx(false_discovery_control(table["p"]))
        counted = (flipped.ravel() >= baseline.vocabulary["strength"][:20, None]).mean(axis=1)
        assert table["p"][:20].to_numpy() == pytest.approx(counted, rel=0.01, abs=3e-5)

        standing = table.filter("stands_out")
        significant = table.filter(pl.col("q") < 0.05)
        assert len(standing) <= 50
        if changed < 0.1:
            assert len(standing) == (significant["score"] > 0.02).sum()
        else:
            assert len(standing) > 25
        first = table.sort("score", descending=True).head(len(standing))
        assert first["stands_out"].all()


def test_a_term_can_be_called_where_no_word_changed():
    baseline, _ = vocabulary(np.random.default_rng(0), 0)
    assert baseline.judge(baseline.vocabulary)["q"].min() > 0.05
    term = np.array([(9, 0.5, 1, 0.01)], verdicts.MEASURES)
    row = baseline.judge(term).row(0, named=True)
    assert row["stands_out"]
    assert row["score"] == pytest.approx(0.5 / 1.01 * 77 / 81)


def test_lucky_rare_words_do_not_lead_the_ranking():
    """Twenty common words moved by 0.5. The others moved by 0.3, and are measured roughly."""
    rng = np.random.default_rng(0)
    moved = np.arange(1000) < 20
    measures = np.zeros(1000, verdicts.MEASURES)
    measures["length"] = 1
    measures["noise"] = np.where(moved, 0.02, 0.12)
    measures["distance"] = rng.normal(np.where(moved, 0.5, 0.3), measures["noise"])
    measures["strength"] = measures["distance"] / measures["noise"]
    baseline = verdicts.Baseline(verdicts.summarized(measures, rng.normal(size=(1000, 200))))
    by_size = np.argsort(-verdicts.size(measures))[:20]
    by_score = np.argsort(-baseline.judge(measures)["score"].to_numpy())[:20]
    assert moved[by_size].sum() < 10
    assert moved[by_score].sum() >= 15
