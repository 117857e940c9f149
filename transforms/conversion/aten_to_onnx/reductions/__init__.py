"""Lowerings of operators that combine the elements along an axis."""
