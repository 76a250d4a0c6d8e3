"""What the script of a bundle imports. Published bundles rely on this path."""

from wordtide.publish.bundle.repeat import Repeat

__all__ = ["Repeat"]
