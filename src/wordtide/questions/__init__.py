"""Each question, declared once: its parameters, their help, its answer, columns and figure.

`wordtide --help` reads these declarations, so they import Polars and the arithmetic only inside
the methods that compute.
"""
