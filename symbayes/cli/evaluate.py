"""Find a closed form of an expression, and prove that the two are equal.

examples:
  symbayes evaluate "Integral(z^a*(1-z)^b, (z,0,1))" --assume "a > 0, b > 0"
  symbayes evaluate "Sum(k^2, (k,1,n))" --assume "n in Z, n >= 0" --format latex
"""

from argparse import ArgumentParser, Namespace

import symbayes
from symbayes.cli.report import Report
from symbayes.render.document import Code, Paragraph
from symbayes.syntax.text import show

OPTIONS = ("assume", "timeout", "certificate", "detail")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expression", help="in the claim language or in LaTeX")


def run(args: Namespace) -> Report:
    verdict = symbayes.evaluate(args.expression, assume=args.assume, timeout=args.timeout)
    report = Report.of(verdict)
    if verdict.status != "proved" or args.format not in (None, "text"):
        return report
    return report._replace(blocks=[verdict, Paragraph(["value: ", Code(show(verdict.answer))])])  # ready to paste
