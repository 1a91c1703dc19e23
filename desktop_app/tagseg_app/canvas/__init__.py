"""The picture, and the layers drawn over it."""
