"""Lowerings of operators on Python numbers and lists."""
