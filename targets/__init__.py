"""What an opset or a runtime lacks or gets wrong, and the rewrites that make up for it."""
