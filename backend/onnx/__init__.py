"""The onnx dialect as an ONNX file, with its weights streamed."""
