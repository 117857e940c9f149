"""Holding an ONNX file, as ONNX Runtime runs it, to the model that it is made from.

`job` says what is compared with what. `agreement` holds a file to a `Reference`, which runs the model: in
`pytorch`, the only package that imports PyTorch, or in `without_pytorch`. `cost` measures a change of
precision.
"""
