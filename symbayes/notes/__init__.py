"""Checking a person's own derivations: from a file to its statements, their meanings, and a verdict on each step."""

SUFFIXES = (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")  # in any letter case
