"""The IR: ops, types and attributes. Nothing here imports the rest of torchdown."""
