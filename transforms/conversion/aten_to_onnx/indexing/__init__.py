"""Lowerings of operators that pick, place and order elements."""
