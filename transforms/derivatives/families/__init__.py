"""The derivatives, by family. `table.py` finds each file here."""
