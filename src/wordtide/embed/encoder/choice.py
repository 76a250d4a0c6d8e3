"""Which encoder reads a study, when the user names none."""

from wordtide.corpus.corpus import Corpus
from wordtide.embed.encoder.transformer import DEFAULT_ENCODER

MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"

# These make up over a fifth of English prose, lemmatised or not, and little of any other language.
_ENGLISH_WORDS = "the of and to that it with for you he not but this have they be"
_LEAST_ENGLISH_SHARE = 0.12


def encoder_for(corpus: Corpus) -> str:
    """The words decide, since most files name no language and web pages often the wrong one."""
    counts = corpus.counts(corpus.kept, joined=False)
    is_listed = corpus.vocabulary.untagged_words.is_in(_ENGLISH_WORDS.split()).to_numpy()
    is_english = counts[is_listed].sum() >= _LEAST_ENGLISH_SHARE * counts.sum()
    return DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER
