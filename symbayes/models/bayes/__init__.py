"""Bayesian models: from their text to proved posteriors, predictives and marginal likelihoods."""
