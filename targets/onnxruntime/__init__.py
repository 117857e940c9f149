"""Rewrites for the kernels that ONNX Runtime's CPU provider lacks, and for its faults."""
