"""From files to arrays: the one reader behind the screen, training and export."""

from tagseg.images.display import (
    grey_levels,
    halvings,
    overlay,
    palette,
    resized,
    to_grey,
    to_rgb,
    window_of,
    windowed,
)
from tagseg.images.folders import (
    MASK_MARK,
    NIFTI_SUFFIXES,
    files_of,
    find_images,
    fingerprint,
    is_image_name,
    is_mask,
    relative_name,
)
from tagseg.images.geometry import Geometry, View
from tagseg.images.picture import MAX_PIXELS, MAX_VOXELS, Picture
from tagseg.images.reading import (
    FORMATS,
    Draft,
    is_volume,
    large_picture,
    read_draft,
    read_geometry,
    read_image,
    read_thumbnail,
)
from tagseg.images.signatures import container_of
from tagseg.images.slices import Crop, Slice, Source, Volume, content_key, read_rgb, read_slice, read_volume

__all__ = [
    "FORMATS",
    "MASK_MARK",
    "MAX_PIXELS",
    "MAX_VOXELS",
    "NIFTI_SUFFIXES",
    "Crop",
    "Draft",
    "Geometry",
    "Picture",
    "Slice",
    "Source",
    "View",
    "Volume",
    "container_of",
    "content_key",
    "files_of",
    "find_images",
    "fingerprint",
    "grey_levels",
    "halvings",
    "is_image_name",
    "is_mask",
    "is_volume",
    "large_picture",
    "overlay",
    "palette",
    "read_draft",
    "read_geometry",
    "read_image",
    "read_rgb",
    "read_slice",
    "read_thumbnail",
    "read_volume",
    "relative_name",
    "resized",
    "to_grey",
    "to_rgb",
    "window_of",
    "windowed",
]
