"""Sequences of trials: rules, urns, mixtures and tables, and the questions that can be asked of them."""
