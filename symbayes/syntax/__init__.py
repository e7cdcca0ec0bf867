"""Text, LaTeX and SymPy, to terms and back."""
