"""Passes on onnx ops."""
