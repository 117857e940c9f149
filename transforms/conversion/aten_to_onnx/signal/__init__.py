"""Lowerings of Fourier transforms."""
