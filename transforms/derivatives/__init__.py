"""Reverse-mode differentiation of aten ops: the rules, and the sweep that the pass `differentiate` runs."""
