"""The two commands, and the Python API behind them."""
