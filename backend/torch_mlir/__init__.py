"""Writing the `torch` dialect of torch-mlir, as text."""
