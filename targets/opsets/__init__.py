"""Rewrites for what an opset lacks, whatever runs it."""
