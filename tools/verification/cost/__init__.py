"""What a change of precision has cost, and in which modules. Nothing here needs PyTorch."""
