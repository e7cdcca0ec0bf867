"""Prove a claim at every point that satisfies the assumptions, or refute it with a counterexample.

examples:
  symbayes prove "gamma(a+1) = a*gamma(a)" --assume "a > 0"
  symbayes prove "Sum(k, (k,1,n)) = n*(n+1)/2" --assume "n in Z, n >= 0" -o sum.tex
  symbayes prove "sqrt(x^2) = x" --certificate counterexample.json
"""

from argparse import ArgumentParser, Namespace

import symbayes
from symbayes.cli.report import Report

OPTIONS = ("assume", "timeout", "certificate", "detail")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("claim", help="an equation or inequality, in the claim language or in LaTeX")


def run(args: Namespace) -> Report:
    return Report.of(symbayes.prove(args.claim, assume=args.assume, timeout=args.timeout))
