"""A verdict to terminal text, LaTeX, Markdown, HTML and plots."""
