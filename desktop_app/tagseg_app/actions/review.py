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
            Command("least_certain", "Least certain next", lambda w: w.work.go_to_least_certain(), ("N",),
                    "help-circle-outline", enabled=lambda work: work.learner.bank),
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
            Command("withdraw", "Withdraw acceptance", lambda w: w.work.withdraw(),
                    ("Shift+Return", "Shift+Enter")),
        ],
    ],
}
# fmt: on
