"""The entry function: specs become graph inputs, and results and changed arguments become outputs."""
