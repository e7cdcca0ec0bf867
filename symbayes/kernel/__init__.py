"""The trusted kernel: only code in this package can make a theorem."""
