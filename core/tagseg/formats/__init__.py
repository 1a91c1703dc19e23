"""Labels in, masks out."""

from tagseg.formats.boxes import Boxes, read_boxes
from tagseg.formats.class_lists import CLASS_TABLE, read_class_names
from tagseg.formats.label_images import LabelImages, load_labels, read_label_images
from tagseg.formats.mask_folder import MaskFolder
from tagseg.formats.outputs import WouldReplace, check_output
from tagseg.formats.tags import Tags, read_tags, subfolder_tags, write_tags
from tagseg.formats.volume_table import VOLUME_TABLE, VolumeTable
from tagseg.formats.writers import EXPORT_FORMATS

__all__ = [
    "CLASS_TABLE",
    "EXPORT_FORMATS",
    "VOLUME_TABLE",
    "Boxes",
    "LabelImages",
    "MaskFolder",
    "Tags",
    "VolumeTable",
    "WouldReplace",
    "check_output",
    "load_labels",
    "read_boxes",
    "read_class_names",
    "read_label_images",
    "read_tags",
    "subfolder_tags",
    "write_tags",
]
