"""Suggesting, finding and restoring in the real window: how long each takes, and the longest stall meanwhile.

`grid_speed` prints it. Before anything is timed, the pictures' descriptors go into the cache, which takes
some minutes the first time.
"""

import shutil
from functools import partial

from tagseg.workflows.projects import create_project
from tagseg_app.jobs import Lane
from tagseg_app.restoring.dialog import RestoreDialog
from tests.benchmarks.report import images, print_table, timed
from tests.benchmarks.stroke_latency import wait
from tests.benchmarks.window_stalls import longest_stall, opened

TAGGED = 5  # one picture in this many


def make_folder(folder, photos):
    folder.mkdir()
    named = {f"{photo.parent.name}-{photo.name}": photo for photo in photos}
    for name, photo in named.items():
        shutil.copyfile(photo, folder / name)
    create_project(folder, {name: [named[name].parent.name] for name in list(named)[::TAGGED]})


def rows(window):
    work, commands = window.work, window.commands
    document, suggestions, finder = work.document, work.browser.suggestions, work.browser.finder

    def row(title, act, until):
        def see_through():
            act()
            wait(until)
            window.repaint()

        stall, seconds = timed(partial(longest_stall, see_through))
        if window.banners.messages or suggestions.problem:
            raise SystemExit(" ".join([*window.banners.messages.values(), suggestions.problem]))
        return title, f"{1000 * seconds:,.0f}", f"{stall:.0f}"

    def search(title, act):
        return row(title, act, lambda: not window.jobs.task(Lane.SEARCH))

    def tag():
        commands["class.1"].trigger()
        work.learner.pause()

    wait(lambda: work.learner.can_encode)
    work.learner.pause()
    wait(lambda: suggestions.is_idle)
    if not suggestions.has_any(document.names):
        raise SystemExit(suggestions.why_none(document.names))
    document.go_to(document.names[1])
    batches = []  # the first holds the thumbnails on screen
    suggestions.changed.connect(lambda: batches.append(window.jobs.task(Lane.SUGGEST)))
    yield row("From a tag to fresh suggestions on screen", tag, lambda: None in batches)
    yield row("Suggestions for all the rest", list, lambda: suggestions.is_idle)
    suggestions.set_threshold(0)
    yield row("Accept all suggestions", commands["accept_sure"].trigger, lambda: document.project.is_saved)
    commands["undo"].trigger()
    work.learner.pause()
    wait(lambda: suggestions.is_idle)

    yield search("Find similar, the first time", commands["similar"].trigger)
    document.go_to(document.names[-1])
    wait(lambda: work.review.subject)
    yield search("Find similar, later", commands["similar"].trigger)
    rgb = work.review.subject.rgb
    yield search("Find a region", partial(finder.find_like_region, rgb[: len(rgb) // 2, : len(rgb) // 2]))
    yield search("List near-duplicates", commands["duplicates"].trigger)
    yield row(
        "Denoise, to the preview",
        commands["restore.denoise"].trigger,
        lambda: not window.jobs.task(Lane.RESTORE),
    )
    dialog = work.findChild(RestoreDialog)
    if not dialog.save.isEnabled():
        raise SystemExit(dialog.note.text())
    dialog.reject()


def print_jobs(folder, most):
    make_folder(folder, photos := images("themes", "train")[:most])
    with opened(folder) as window:
        print_table(
            f"Jobs on {len(photos):,} photos, one in {TAGGED} tagged, training paused",
            ("Job", "Took (ms)", "Longest stall (ms)"),
            rows(window),
        )
