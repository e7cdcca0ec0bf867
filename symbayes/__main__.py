"""`python -m symbayes`."""

import sys

from symbayes.cli.main import script

if __name__ == "__main__":
    sys.exit(script())
