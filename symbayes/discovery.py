"""Finding exercise files, for `symbayes verify` and for pytest. Files are read here, never run."""

from __future__ import annotations

import re
from pathlib import Path


def bundled() -> Path:
    """The folder of bundled exercises: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


def holds_exercises(file: Path) -> bool:
    source = file.read_bytes() if file.is_file() else b""
    return b"symbayes" in source and re.search(rb"^@(\w+\.)?exercise\b", source, re.MULTILINE) is not None


def exercise_files(folder: Path) -> list[Path]:
    """The exercise files under a folder, with `a2` before `a10`. Hidden folders and installed packages are left out."""
    files = [
        file
        for file in folder.rglob("*.py")
        if not any(part[0] == "." or part == "site-packages" for part in file.relative_to(folder).parts)
    ]
    return sorted(
        filter(holds_exercises, files),
        key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.as_posix()),
    )
