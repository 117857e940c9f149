"""Diagnostics, limits and element types. Nothing here knows the IR."""
