"""Operators and attributes that the target opset lacks, written with those that it has."""

from ..matching import Rules

DECOMPOSITIONS = Rules()
