"""Passes on aten and prim ops."""
