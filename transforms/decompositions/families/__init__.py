"""The decompositions, by family. `table.py` finds each file here."""
