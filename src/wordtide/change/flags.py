"""Words whose contexts differ for reasons that mislead: names, one author, spelling, layout."""

from collections.abc import Callable

import numpy as np
import polars as pl

from wordtide.change.spelling_changes import parts_of_compounds, with_rival_spellings
from wordtide.check.findings import flagged_words
from wordtide.compare.comparison import Comparison
from wordtide.compare.units import with_units, words_by_unit
from wordtide.corpus.tokenizing.tokenizer import CAPITAL, LOWER
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.embed.contexts.word_features import REACH
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors
from wordtide.private_columns import UNIT
from wordtide.runtime.threads import workers

# Articles and possessives. A capitalised word that often follows one is a noun, not a name.
_DETERMINERS = """the a an our your their his its my thy der die das den dem des ein eine einen
einem einer eines im zum zur vom beim seine seinen meine ihre le les l' un une du au aux el los las
una il lo gli het een en et ett""".split()  # noqa: SIM905
_COMMONEST = 100  # words; they make about half of running prose
_NUMERAL = "^(l?x{0,3}(ix|iv|v?i{1,3}|v)|l?x{1,3})$"
_ONE_LETTER = r"^[\p{Ll}\p{Lu}]$"  # of an alphabet, and so no Chinese character
_HAN_NUMBER = "^第?[〇零一二三四五六七八九十百千万萬亿億]+$"
_KANA = r"^[\p{Hiragana}\p{Katakana}ー]$"

_Count = Callable[[Tokens, pl.DataFrame], np.ndarray]


def flags(models: Models, comparison: Comparison, words: pl.Series) -> pl.DataFrame:
    """word and flag for those of `words` that have one."""
    sides = [by_author(comparison.of(label)) for label in comparison.labels]
    vectors = models.get(None if models.has(None) else comparison.labels[-1])
    own = models.store.cached_table(_flags, models.corpus.tokens, sides, vectors, words)
    # A menu's words have capitals, so a finding of `check` is the truer reason where there are two.
    found = flagged_words(models.corpus, comparison.labels)
    found = found.filter(pl.col("word").is_in(words.implode()))
    if models.corpus.tokenizer.finds_words_in_any_script:
        found = pl.concat([found, _no_words(words)])
    return pl.concat([found, own]).unique("word", keep="first", maintain_order=True)


def _no_words(words: pl.Series) -> pl.DataFrame:
    """What dividing Chinese and Japanese gives besides words: numbers, and lone kana."""
    word = pl.col("word")
    number = pl.when(word.str.contains(_HAN_NUMBER)).then(pl.lit("number"))
    flag = number.when(word.str.contains(_KANA)).then(pl.lit("fragment"))
    return words.to_frame("word").with_columns(flag=flag).drop_nulls()


def by_author(documents: pl.DataFrame) -> pl.DataFrame:
    """A slice as the flags need it: its tokens' places, with the authors as units."""
    return token_places(with_units(documents, "author"), UNIT)


def _flags(
    corpus: Tokens, sides: list[pl.DataFrame], vectors: Vectors, words: pl.Series
) -> pl.DataFrame:
    table = pl.DataFrame({"word": words, "flag": misleading(corpus, sides, words)})
    rivalled = with_rival_spellings(corpus, sides, vectors)
    variants = pl.concat([rivalled, parts_of_compounds(corpus, sides)]).implode()
    respelt = pl.when(pl.col("word").is_in(variants), pl.col("flag").ne_missing("name"))
    flag = respelt.then(pl.lit("spelling")).otherwise("flag")
    return table.with_columns(flag=flag).drop_nulls()


def misleading(corpus: Tokens, sides: list[pl.DataFrame], words: pl.Series) -> pl.Series:
    """The flags that need no model: "letter", "name", "one author", "not prose" or null."""
    ids = corpus.ids(words)
    places = list(map(token_places, sides))
    with workers() as pool:

        def of_each(function: _Count, slices: list[pl.DataFrame]) -> np.ndarray:
            found = pool.map(lambda x: corpus.store.cached_array(function, corpus, x), slices)
            return np.array([of_slice[..., ids] for of_slice in found])

        capitals = of_each(_capitals, places)
        dominated = of_each(_dominated, sides)
        apart = of_each(_outside_prose, places)
    letters = np.all([_letters(corpus, corpus.counts(x))[ids] for x in places], axis=0)
    tests = [letters, _is_name(capitals), dominated.any(axis=0), apart.any(axis=0)]
    flag = np.select(tests, ["letter", "name", "one author", "not prose"], "")
    return pl.Series(flag, dtype=pl.String).replace("", None)


def uninformative(corpus: Tokens, documents: pl.DataFrame) -> np.ndarray:
    """Which word ids would explain nothing: names, headings, numerals and words outside prose."""
    return corpus.store.cached_array(_uninformative, corpus, token_places(documents))


def _uninformative(corpus: Tokens, documents: pl.DataFrame) -> np.ndarray:
    counts = corpus.store.cached_array(_capitals, corpus, documents)
    total = corpus.counts(documents)
    lower, capital, determined, _, _ = counts
    # "The Amazon" is a name too, unless the language gives every noun a capital.
    names = _is_name(counts[None]) if _capitalises_nouns(counts) else capital > lower
    headings = (lower < 0.1 * total) & (determined < 0.15 * total)
    apart = corpus.store.cached_array(_outside_prose, corpus, documents)
    ordinals = corpus.vocabulary.untagged_words.str.contains(r"^\d").to_numpy()
    return names | headings | apart | _numerals(corpus, total) | ordinals | _letters(corpus, total)


def _is_name(counts: np.ndarray) -> np.ndarray:
    """Judge counts [slice, kind, word] from `_capitals`.

    A word is a name if in either slice it is mostly capitalised, or much more often than in the
    other (Rose, Bill), and its capitals seldom follow an article, as those of "the Church" do.
    With or without an article, it is one if in either slice it is mostly part of a longer name,
    as in "the Russian Federation" or "the League of Nations".
    """
    lower, capital, determined, beside, near = counts.transpose(1, 0, 2)
    joined = beside if any(map(_capitalises_nouns, counts)) else near
    share = capital / np.maximum(lower + capital, 1)
    bare = determined < 0.15 * capital
    mostly = (share > 0.5).any(axis=0) & (determined.sum(axis=0) < 0.15 * capital.sum(axis=0))
    more_than_in_other = (bare & (share - share[::-1] > 0.25)).any(axis=0)
    in_longer_names = (joined > 0.5 * (lower + capital)).any(axis=0)
    return mostly | more_than_in_other | in_longer_names


def _capitalises_nouns(counts: np.ndarray) -> bool:
    """As German does, and English did. Two capitals near each other then make no name."""
    lower, capital = counts[:2].sum(axis=1)
    return bool(capital >= 0.15 * lower)


def _capitals(corpus: Tokens, documents: pl.DataFrame) -> np.ndarray:
    """Five counts of each word's uses.

    They are those in lowercase; those with a capital within a sentence; of these, those after a
    determiner; those beside another such capital; and those beside one or a common word away.
    """
    determiner = corpus.vocabulary.untagged_words.is_in(_DETERMINERS).to_numpy()
    common = _common(corpus.counts(documents))
    counts = np.zeros((5, len(corpus.words)), np.uint32)
    parts = zip(corpus.scan(documents), corpus.scan(documents, "case"), strict=True)
    for (_, tokens), (_, case) in parts:
        at = np.flatnonzero(case == CAPITAL)
        determined = at[determiner[tokens[at - 1]]]
        gaps = np.diff(at)  # from each capital to the next
        touching = gaps == 1
        linked = touching | ((gaps == 2) & common[tokens[at[:-1] + 1]])
        beside, near = (np.union1d(at[:-1][x], at[1:][x]) for x in (touching, linked))
        for row, which in zip(counts, [case == LOWER, at, determined, beside, near], strict=True):
            np.add.at(row, tokens[which], np.uint32(1))
    return counts


def _dominated(corpus: Tokens, documents: pl.DataFrame) -> np.ndarray:
    """Whether one author has most of a word's uses, and twice their share of the text."""
    sizes = documents.group_by(UNIT).agg(pl.col("tokens").sum()).sort(UNIT)["tokens"]
    total, dominated = corpus.counts(documents), np.zeros(len(corpus.words), bool)
    needed = np.maximum(0.5, 2 * sizes.to_numpy() / sizes.sum())
    for unit, word, uses in words_by_unit(corpus, documents):
        dominated[word[uses > needed[unit] * total[word]]] = True
    return dominated


def _outside_prose(corpus: Tokens, documents: pl.DataFrame) -> np.ndarray:
    """Whether many of a word's uses stand where the language's commonest words are all but absent.

    Those are quotations in other languages, tables, references and title pages. Uses just before
    a Roman numeral count too, as in "Chap. IV".
    """
    total = corpus.counts(documents)
    common, numeral = _common(total), _numerals(corpus, total)
    apart = np.zeros(len(total), np.int64)
    for _, tokens in corpus.scan(documents):
        flat = np.pad(common.take(tokens), REACH).view(np.uint8)
        near = sum(flat[i : i + len(tokens)] for i in range(2 * REACH + 1))
        numbered = np.append(numeral.take(tokens[1:]), False)
        np.add.at(apart, tokens[(near <= 1) | numbered], 1)
    return apart > (0.3 + apart.sum() / total.sum()) * total


def _common(total: np.ndarray) -> np.ndarray:
    return total > np.sort(total)[-min(_COMMONEST + 1, len(total))]


def _numerals(corpus: Tokens, total: np.ndarray) -> np.ndarray:
    """Roman ones, but not "I", nor any that is among the commonest words, as Swedish "vi" is."""
    words = corpus.vocabulary.untagged_words
    return (words.str.contains(_NUMERAL) & (words != "i")).to_numpy() & ~_common(total)


def _letters(corpus: Tokens, total: np.ndarray) -> np.ndarray:
    """Lone ones: initials, units and the marks of lists. The commonest, such as "a", are words."""
    is_letter = corpus.vocabulary.untagged_words.str.contains(_ONE_LETTER).to_numpy()
    return is_letter & ~_common(total)
