"""Passes for the way out through torch-mlir."""
