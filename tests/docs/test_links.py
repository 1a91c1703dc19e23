import pytest

from tests.docs.pages import PAGES, ROOT, Page


def targets(page):
    for link in page.links:
        file, _, anchor = link.partition("#")
        yield link, (page.path.parent / file).resolve() if file else page.path, anchor


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_and_anchors_resolve(page):
    assert not [
        link
        for link, path, anchor in targets(page)
        if not path.exists() or (anchor and anchor not in Page(path).anchors)
    ]


def test_the_readme_or_the_methods_index_lists_every_page():
    indexes = [Page(ROOT / "README.md"), Page(ROOT / "docs/methods/README.md")]
    listed = {path for index in indexes for _, path, _ in targets(index)}
    assert not [str(page) for page in PAGES if page.path not in listed and page not in indexes]


def test_every_picture_is_shown():
    shown = {path for page in PAGES for _, path, _ in targets(page)}
    assert set(ROOT.glob("docs/**/*.png")) <= shown
