"""The table of export formats."""

from tagseg.formats.writers.coco import COCO
from tagseg.formats.writers.cvat import CVAT
from tagseg.formats.writers.labelme import LABELME
from tagseg.formats.writers.masks import DICOM_SEG, NIFTI, PNG, TIFF
from tagseg.formats.writers.measurements import MEASUREMENTS
from tagseg.formats.writers.overlays import OVERLAY
from tagseg.formats.writers.probabilities import PROBABILITIES
from tagseg.formats.writers.qupath import QUPATH
from tagseg.formats.writers.tags import TAGS
from tagseg.formats.writers.voc import VOC
from tagseg.formats.writers.yolo import YOLO

EXPORT_FORMATS = {
    "png": PNG,
    "tiff": TIFF,
    "nifti": NIFTI,
    "dicom-seg": DICOM_SEG,
    "probabilities": PROBABILITIES,
    "overlay": OVERLAY,
    "coco": COCO,
    "labelme": LABELME,
    "yolo": YOLO,
    "voc": VOC,
    "cvat": CVAT,
    "qupath": QUPATH,
    "tags": TAGS,
    "measurements": MEASUREMENTS,
}
