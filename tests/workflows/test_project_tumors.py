from dataclasses import replace
from unittest.mock import Mock

import numpy as np

from tagseg.classes import LabelClass
from tagseg.project import Annotation, Snapshot, TiledLabels
from tagseg.workflows import project_tumors
from tagseg.workflows.sources import Sources


def test_masks_change_the_lesson_and_boxes_do_not(tmp_path, monkeypatch):
    (tmp_path / "x.png").write_bytes(b"never read")
    monkeypatch.setattr(project_tumors, "train_model", Mock())

    def lesson(annotation):
        snapshot = Snapshot(classes={1: LabelClass(1, "active", "#ff0000")}, images={"x.png": annotation})
        return project_tumors.current_tumor_model(tmp_path, Sources(snapshot, {"x.png": "slice"}))[1].lesson

    mask, other = (TiledLabels.from_array(np.eye(8, k=k, dtype=np.uint16)) for k in (0, 1))
    plain = Annotation(accepted=mask, source="tumor")
    assert lesson(replace(plain, boxes=(np.s_[0:4, 0:4],))) == lesson(plain)
    assert lesson(replace(plain, accepted=other)) != lesson(plain)
