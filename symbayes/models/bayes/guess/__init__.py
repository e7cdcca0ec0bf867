"""Untrusted guesses at how a density can be rewritten. The procedures prove each one before they use it."""
