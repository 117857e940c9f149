"""Passes on caffe2 ops."""
