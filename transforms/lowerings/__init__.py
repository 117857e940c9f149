"""Lowerings from aten to onnx, in one file per family. Every module here is loaded; `registry` says how to add one."""
