"""A document to its definitions, assumptions and checked steps."""
