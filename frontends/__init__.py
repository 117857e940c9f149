"""One reader per format: bytes in, IR out, no optimisation."""
