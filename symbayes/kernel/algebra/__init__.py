"""Normal forms: when two terms are equal by algebra alone."""
