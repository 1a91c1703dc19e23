"""Tag a folder of images, get pixel masks."""
