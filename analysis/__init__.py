"""Analyses. They read the IR and change nothing."""
