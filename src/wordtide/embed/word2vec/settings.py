"""Training settings, and their defaults: those of Li, Tian and Wang (2021)."""

import math
from dataclasses import dataclass, fields
from typing import Any

from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option

NEGATIVES, SAMPLE, FIRST_RATE, LAST_RATE = 5, 1e-3, 0.025, 0.0001
PAPER_EPOCHS = 5
_LARGE = {1: math.inf, 2: 5_000_000, 3: 2_500_000}  # tokens, by a study's rules
_RANGES = {
    "dim": (2, 1024),
    "window": (1, 500),
    "min_count": (1, 10**9),
    "epochs": (1, 10_000),
    "seed": (0, 2**63 - 1),
    "threads": (1, 1024),
}


@dataclass(frozen=True)
class Settings:
    model: str = "cbow"
    dim: int = 100
    window: int = 20
    min_count: int = 10
    epochs: int | None = None  # None: by the size of the text
    seed: int = 1
    joint: bool = False
    pooled: bool = True
    threads: int = 1  # sharing one model

    def __post_init__(self) -> None:
        choice(Option("model"), self.model, ("cbow", "skipgram"))
        if self.joint and not self.pooled:
            raise WordtideError(
                Message(
                    Option("joint"),
                    " starts from the pooled model. Leave out ",
                    Option("pooled", False),
                    ".",
                )
            )
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise WordtideError(
                    Message(Option(name), f" is {value}. Give a number from {low} to {high:,}.")
                )

    def schedule(self, tokens: int, rules: int) -> dict[str, Any]:
        """A model's epochs and, if it is not the paper's, its first rate of learning.

        Small texts need more passes: 8 for a million words, and from 5 to 30. From a large one,
        CBOW learns as much in 3 with longer steps. This is in a model's key, so a study keeps the
        `rules` that it began with.
        """
        if not self.epochs and self.model == "cbow" and tokens >= _LARGE[rules]:
            return {"epochs": 3, "rate": 0.05}
        passes = min(30, max(PAPER_EPOCHS, round(8_000 / max(tokens, 1) ** 0.5)))
        return {"epochs": self.epochs or passes}

    def options(self) -> list[Option]:
        """The options of training that give these settings."""
        changed = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        return [Option(name, getattr(self, name)) for name in changed]
