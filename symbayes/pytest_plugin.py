"""The pytest plugin. It imports the rest of symbayes only once a test needs it."""

from __future__ import annotations

import re
from pathlib import Path


def holds_exercises(file: Path) -> bool:
    """Whether a file marks an exercise. The file is read, not run."""
    source = file.read_bytes()
    return b"symbayes" in source and re.search(rb"^@(\w+\.)?exercise\b", source, re.MULTILINE) is not None
