"""The rules: every way to make a theorem. Each checks its inputs, then states its claim."""
