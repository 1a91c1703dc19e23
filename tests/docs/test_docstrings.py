import doctest
from importlib import import_module

import pytest

from tests.docs.pages import ROOT

MODULES = [
    ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
    for source in (ROOT / "core", ROOT / "desktop_app", ROOT / "resources")
    for path in sorted(source.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_examples_print_what_they_say(module):
    outcome = doctest.testmod(import_module(module), verbose=False)
    assert outcome.attempted
    assert not outcome.failed
