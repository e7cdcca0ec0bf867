"""Questions and their verdicts: how an answer is found, recorded and replayed."""
