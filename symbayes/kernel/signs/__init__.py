"""Signs and inequalities, decided from the facts of a context."""
