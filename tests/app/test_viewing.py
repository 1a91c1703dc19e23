"""Overlays, the read-out, display settings, and what keeps large pictures quick."""

import threading

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtGui import QColor

from tagseg.arrays import UNLABELLED
from tagseg.images import halvings, read_draft, read_image
from tagseg.project import TiledLabels, edits
from tagseg_app.canvas import layer
from tagseg_app.current import held_labels, loader, subject
from tagseg_app.current.unpacked import Unpacked


@pytest.fixture
def inside(tagged_folder):
    return tuple(np.argwhere(tagged_folder.truth["00.png"] == 1).mean(axis=0).astype(int).tolist())


def bare(folder, pixel):
    return Image.open(folder / "00.png").getpixel(pixel[::-1])


def test_an_outline_leaves_the_inside_clear_and_a_hidden_class_is_still_accepted(
    user, project_folder, inside
):
    user.start(project_folder)
    user.press("Ctrl++", "O")
    line, canvas = QColor(user.snapshot.classes[1].color).rgb(), user.work.stage.canvas

    def line_pixels():
        return np.count_nonzero(np.frombuffer(bytes(canvas.grab().toImage().constBits()), np.uint32) == line)

    assert user.color_at(*inside) == bare(project_folder, inside)
    assert line_pixels() > 100
    user.work.review.toggle_visible(1)
    assert line_pixels() == 0
    user.press("Return")
    assert user.snapshot.images["00.png"].accepted.to_array()[inside] == 1


def test_the_heat_map_is_bright_on_its_class_and_h_goes_to_the_next(user, project_folder, inside):
    user.start(project_folder)
    user.work.review.look.set_opacity(1)
    user.press("H")
    assert "stripes" in user.work.stage.canvas.marks.legend
    assert sum(user.color_at(*inside)) > 450
    user.press("H")
    assert "dots" in user.work.stage.canvas.marks.legend
    assert sum(user.color_at(*inside)) < 200
    user.work.review.show_response(np.ones((2, 3), np.float32))
    assert sum(user.color_at(*inside)) > 600


def test_a_click_picks_and_reads_out_its_pixel_and_a_drag_does_not(user, project_folder, inside):
    user.start(project_folder)
    picks = []
    user.work.review.picked.connect(lambda *pixel: picks.append(pixel))
    user.drag((40, 50), (45, 55))
    user.drag(inside)
    assert picks == [inside]
    place, value, label = user.work.stage.canvas.marks.readout.split("  ·  ")
    assert place == f"x {inside[1]}, y {inside[0]}"
    assert tuple(map(int, value.split())) == bare(project_folder, inside)
    assert label == f"stripes, {user.work.review.prediction.confidence[inside]:.0%} sure"


def test_one_channel_is_shown_in_grey_and_read_out_at_its_own_depth(user, tmp_path):
    planes = np.zeros((5, 40, 60), np.uint16)
    planes[3, :, 30:], planes[1, :, :30] = 40_000, 900
    (tmp_path / "cells").mkdir()
    tifffile.imwrite(tmp_path / "cells/a.tif", planes, imagej=True, metadata={"axes": "CYX"})
    user.start(tmp_path / "cells")
    before, display = user.work.review.subject.rgb.copy(), user.work.stage.display
    user.menu("display")
    display.channel.setCurrentText("Channel 4")
    assert [user.color_at(20, column) for column in (10, 50)] == [(0, 0, 0), (255, 255, 255)]
    display.contrast.setValue(-50)
    assert 0 < user.color_at(20, 10)[0] < user.color_at(20, 50)[0] < 255
    display.hide()
    user.drag((20, 50))
    assert "0 0 0 40000 0" in user.work.stage.canvas.marks.readout
    assert np.array_equal(user.work.review.subject.rgb, before)
    user.menu("reset_look")
    assert user.color_at(20, 50) == tuple(before[20, 50])


def test_a_brush_step_colours_only_the_tiles_under_it(user, project_folder, monkeypatch):
    user.start(project_folder)
    user.press("B")
    user.drag((5, 5))
    user.settle()
    canvas, made, convert = user.work.stage.canvas, [], layer.to_image
    canvas.grab()
    monkeypatch.setattr(layer, "to_image", lambda colors: made.append(colors) or convert(colors))
    canvas.strokes.refresh((slice(40, 44), slice(50, 54)))
    canvas.grab()
    assert 1 <= len(made) <= 4


def test_a_draft_is_on_screen_while_the_whole_jpeg_is_read(user, tmp_path, monkeypatch):
    (tmp_path / "large").mkdir()
    Image.new("RGB", (2000, 1500), (200, 200, 200)).save(tmp_path / "large/a.jpg")
    started, release = threading.Event(), threading.Event()
    monkeypatch.setattr(
        loader, "read_subject", lambda *a: (started.set(), release.wait(30), subject.read_subject(*a))[2]
    )
    user.start(tmp_path / "large", settle=False)
    user.wait(started.is_set)
    shown = user.color_at(1400, 1900)
    release.set()
    assert shown == (200, 200, 200)
    user.wait(lambda: user.work.review.subject)


def test_a_draft_is_turned_as_its_picture_is(tmp_path):
    pixels, exif = np.zeros((200, 320, 3), np.uint8), Image.Exif()
    pixels[:100, :160], exif[274] = 255, 6
    Image.fromarray(pixels).save(tmp_path / "a.jpg", exif=exif)
    draft, whole = read_draft(tmp_path / "a.jpg", 50), read_image(tmp_path / "a.jpg").pixels
    assert draft.shape == (320, 200)
    assert np.abs(draft.rgb.astype(int) - halvings(whole, 80)[-1]).mean() < 2


def test_a_large_mask_is_packed_off_the_gui_thread_and_kept_if_the_user_moves_on(
    user, project_folder, monkeypatch
):
    monkeypatch.setattr(subject, "_LARGE", 0)
    monkeypatch.setattr(held_labels, "_QUICK_TILES", 0)
    threads, accept = [], edits.accept
    monkeypatch.setattr(edits, "accept", lambda *a: threads.append(threading.current_thread()) or accept(*a))
    user.start(project_folder)
    seen = user.work.review.mask
    user.work.review.accept()
    user.work.document.go_to("05.png")
    user.settle()
    assert user.work.document.current == "05.png"
    assert threads
    assert threading.main_thread() not in threads
    user.work.document.go_to("00.png")
    assert not user.work.review.is_editable
    user.settle()
    assert np.array_equal(user.work.review.accepted, seen)


@pytest.mark.parametrize("shape", [(600, 700), (3, 300, 520)])
def test_following_the_changed_tiles_equals_unpacking_afresh(shape):
    rng, labels = np.random.default_rng(0), TiledLabels(shape)
    held = Unpacked().following(labels)
    for _ in range(20):
        preview, edit = ([slice(*sorted(rng.choice(size + 1, 2, False))) for size in shape] for _ in range(2))
        held.array[tuple(preview)] = 9
        held.soil(tuple(preview))
        where = np.ones([span.stop - span.start for span in edit], bool)
        labels = labels.painted(tuple(span.start for span in edit), where, rng.choice([1, 2, UNLABELLED]))
        held = held.following(labels)
        assert np.array_equal(held.array, labels.to_array())
