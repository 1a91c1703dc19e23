"""Whole images: which tags suit them, and which are alike."""
