"""Keeping the filter bank and the tumor model in step with the user's edits."""
