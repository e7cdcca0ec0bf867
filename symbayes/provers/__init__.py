"""Untrusted search. Whatever is found here counts only once a kernel rule accepts it."""
