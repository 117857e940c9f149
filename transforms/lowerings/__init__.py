"""Lowerings from aten to onnx, by family. Every module here is loaded; `registry` says how to add one."""
