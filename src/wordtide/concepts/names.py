"""A concept as it is typed."""


def name_and_seeds(text: str) -> tuple[str, str]:
    """The two parts of NAME=SEED,SEED. Bare seeds take the name of the first."""
    name, equals, seeds = text.partition("=")
    return (name.strip(), seeds) if equals else (text.split(",")[0].strip(), text)
