"""Fill Numba's cache before the tests start, or each of their workers would compile the same."""

import logging
import tempfile

from corpora import QUICK, planted

import wordtide

if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        study = wordtide.Study.create(f"{folder}/planted.study")
        study.add(planted(authors=8))
        study.slice(every=100)
        for training in (QUICK, {}):
            study.train(**training)
            study.drift()
