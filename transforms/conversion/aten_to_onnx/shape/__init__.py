"""Lowerings of operators that make or rearrange tensors."""
