"""The Review menu."""

from tagseg_app.actions.command import Command, Menus, is_volume

# fmt: off
MENUS: Menus = {
    "&Review": [
        [
            Command("previous", "Previous image", lambda w: w.work.document.step(-1), ("A", "Left"),
                    "chevron-left", repeats=True),
            Command("next", "Next image", lambda w: w.work.document.step(1), ("D", "Right"),
                    "chevron-right", repeats=True),
            Command("least_certain", "Least certain next", lambda w: w.work.browser.go_to_least_certain(),
                    ("N",), "help-circle-outline", enabled=lambda work: work.learner.bank,
                    tip="Of the images that pass the filter and are not accepted."),
        ],
        [
            Command("slice_up", "Next slice", lambda w: w.work.stage.pane.step(1), ("PgUp",),
                    enabled=is_volume, repeats=True),
            Command("slice_down", "Previous slice", lambda w: w.work.stage.pane.step(-1), ("PgDown",),
                    enabled=is_volume, repeats=True),
        ],
        [
            Command("accept", "Accept and go on", lambda w: w.work.review.accept(), ("Return", "Enter"),
                    short="Accept", enabled=lambda work: work.review.can_accept),
            Command("accept_selected", "Accept the selected images",
                    lambda w: w.work.browser.accept_selected(), ("Ctrl+Return", "Ctrl+Enter"),
                    enabled=lambda work: work.browser.bulk.can_start,
                    tip="Freeze their masks, in one undo step."),
            Command("withdraw", "Withdraw acceptance", lambda w: w.work.withdraw(),
                    ("Shift+Return", "Shift+Enter")),
            Command("flag", "Flag for a second look", lambda w: w.work.browser.toggle_flag(), ("X",),
                    "flag-outline", short="Flag", enabled=lambda work: work.document.current,
                    checked=lambda work: work.browser.is_flagged,
                    tip="Flag the selected images, or take their flags off."),
        ],
        [
            Command("find", "Find by name", lambda w: w.work.browser.find_by_name(), ("Ctrl+F",)),
            Command("clear_filter", "Clear the filter", lambda w: w.work.browser.bar.clear(),
                    ("Ctrl+Shift+F",)),
            Command("thumbnail_masks", "Masks on thumbnails", lambda w: w.work.browser.previews.toggle(),
                    checked=lambda work: work.browser.previews.enabled),
        ],
    ],
}
# fmt: on
