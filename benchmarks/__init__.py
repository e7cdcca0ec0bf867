"""Timings of symbayes beside SymPy and Maxima: `python -m benchmarks --help`.

A suite is a module here with a `TITLE` and a function `run(quick: bool) -> Iterable[Row]`. Its docstring states the
method, and is printed above its table. It times with `benchmarks.timing`, and checks every answer that it times.
With `quick`, it leaves out whatever takes more than a few seconds.
"""
