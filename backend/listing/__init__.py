"""The IR in a short form for people. It leaves things out, so the parser refuses it."""

from .lines import Listing
from .page import changes, page

__all__ = ["Listing", "changes", "page"]
