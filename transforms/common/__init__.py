"""Passes that work on several dialects."""
