"""What composite aten ops mean, in simpler aten ops: for the pass `decompose`, and for ONNX."""
