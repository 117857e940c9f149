"""Running a saved model in PyTorch and its conversion in ONNX Runtime. Only this package imports PyTorch.

`agreement` holds a conversion to PyTorch, and `cost` a changed precision to that conversion, without PyTorch.
"""
