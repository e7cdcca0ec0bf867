"""Probability models. Each question about one is reduced to claims."""
