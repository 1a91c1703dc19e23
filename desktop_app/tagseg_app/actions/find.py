"""The Find menu: suggested tags, and images like this one."""

from pkgutil import resolve_name

from tagseg.recognition.methods import SEARCHES, SUGGESTERS
from tagseg_app.actions.command import Command, Menus


def _suggester(name: str) -> Command:
    return Command(
        f"suggester.{name}",
        SUGGESTERS[name].title,
        lambda w: w.work.browser.suggestions.use_method(name),
        checked=lambda work: work.browser.suggestions.method == name,
    )


def _search(name: str) -> Command:
    return Command(
        f"search.{name}",
        SEARCHES[name].title,
        lambda w: w.work.browser.finder.use_method(name),
        checked=lambda work: work.browser.finder.method == name,
    )


# fmt: off
MENUS: Menus = {
    "F&ind": [
        [
            Command("suggest", "Suggest tags", lambda w: w.work.browser.suggestions.toggle(),
                    checked=lambda work: work.browser.suggestions.enabled,
                    tip="Show likely tags on the untagged thumbnails. None counts until you accept it."),
            Command("accept_suggested", "Accept the suggested tags",
                    lambda w: w.work.browser.accept_suggested(), ("Y",),
                    tip="Of the selected images. With only one selected, go on to the next."),
            Command("accept_sure", "Accept all suggestions above the threshold",
                    lambda w: w.work.browser.suggestion_bar.accept_sure(), ("Shift+Y",)),
            Command("compare", "Compare the methods…",
                    lambda w: resolve_name("tagseg_app.finding.comparison:show_comparison")(w.work),
                    tip="Cross-validate the ways to suggest tags on your own."),
        ],
        [
            Command("similar", "Find similar images", lambda w: w.work.browser.finder.find_like_current(),
                    ("Ctrl+L",), enabled=lambda work: work.document.current,
                    tip="Order the thumbnails by their likeness to this image."),
            Command("duplicates", "List near-duplicates", lambda w: w.work.browser.finder.find_duplicates()),
        ],
    ],
    "F&ind > Suggest with": [list(map(_suggester, SUGGESTERS))],
    "F&ind > Search with": [list(map(_search, SEARCHES))],
}
# fmt: on
