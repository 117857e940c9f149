"""Lowerings from aten to onnx, by family. Every module here is found; `registry` says how to add one."""
