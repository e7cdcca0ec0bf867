"""Derivatives, limits and convergence."""
