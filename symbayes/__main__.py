"""`python -m symbayes`."""

import sys

from symbayes.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
