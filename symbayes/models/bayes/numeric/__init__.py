"""Quadrature over the hyperparameters that have no closed form. Nothing here is proved."""
