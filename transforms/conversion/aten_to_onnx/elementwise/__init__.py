"""Lowerings of operators that work element by element."""
