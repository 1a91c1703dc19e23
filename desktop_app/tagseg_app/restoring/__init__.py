"""The Restore dialog: a preview on part of the current image, and a copy of the whole."""
