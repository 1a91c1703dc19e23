"""From files to arrays: the one reader behind the screen, training and export."""

from tagseg.images.display import overlay, palette, resized, to_rgb
from tagseg.images.folders import MASK_MARK, find_images, fingerprint, is_image_name, is_mask, relative_name
from tagseg.images.picture import MAX_PIXELS, Picture
from tagseg.images.reading import read_image, read_thumbnail

__all__ = [
    "MASK_MARK",
    "MAX_PIXELS",
    "Picture",
    "find_images",
    "fingerprint",
    "is_image_name",
    "is_mask",
    "overlay",
    "palette",
    "read_image",
    "read_thumbnail",
    "relative_name",
    "resized",
    "to_rgb",
]
