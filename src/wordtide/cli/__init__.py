"""The command line: arguments in, tables and progress out."""

from wordtide.cli.app import application, main

__all__ = ["application", "main"]
