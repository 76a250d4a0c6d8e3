"""The report: a study's findings as one HTML file with no scripts, to read, print or send."""
