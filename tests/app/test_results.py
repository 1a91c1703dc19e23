import csv

import pytest

from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project


@pytest.fixture
def reviewer(user, tagged_folder):
    create_project(tagged_folder.images, tagged_folder.tags, Settings("dct"))
    user.start(tagged_folder.images)
    return user


def test_accepting_masks_gives_a_score_and_a_trend(reviewer):
    panel = reviewer.work.inspector.reveal("Quality")
    assert panel.summary.text() == "Not judged yet"
    for count in (1, 2):
        reviewer.wait(lambda: reviewer.work.review.can_accept)
        reviewer.press("Return")
        reviewer.wait(lambda count=count: len(reviewer.snapshot.trend) == count)
    assert panel.quality.mean_iou > 0.85
    assert {label.name for label, _ in panel.charts.bars.rows} == {"background", "stripes", "dots"}
    assert all(
        chart.isVisible() and not chart.grab().isNull()
        for chart in (panel.charts.bars, panel.charts.confusion, panel.charts.trend)
    )


def test_the_table_follows_the_image_and_the_csv_covers_the_folder(reviewer, tagged_folder, tmp_path):
    panel = reviewer.work.inspector.reveal("Measure")
    reviewer.wait(lambda: panel.model.rows)
    (row,) = panel.model.rows
    assert row.class_name == "stripes"
    assert row.pixels == pytest.approx(int(tagged_folder.truth["00.png"].sum()), rel=0.1)
    reviewer.press("D")
    reviewer.wait(lambda: [row.class_name for row in panel.model.rows] == ["dots"])
    reviewer.pick(tmp_path / "sizes.csv")
    reviewer.click(panel.export)
    reviewer.wait(lambda: "Saved the measurements" in reviewer.messages)
    rows = csv.DictReader((tmp_path / "sizes.csv").read_text().splitlines())
    assert sorted(row["image"] for row in rows if row["level"] == "image") == list(tagged_folder.truth)
