"""What other runtimes need that would cost ONNX Runtime something. `--target` asks for it."""
