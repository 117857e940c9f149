"""Running a model in PyTorch, as the truth for its conversion. Only this package imports PyTorch."""
