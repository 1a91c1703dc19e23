from tests.benchmarks.__main__ import PAGE, ROOT, commands_in, with_tables


def test_only_the_named_block_is_rewritten():
    page = "Before\n<!-- a -->\nold\n<!-- end -->\nBetween\n<!-- a x -->\nkept\n<!-- end -->\n"
    written = with_tables(page, "a", "A notice\n### Title\n\n| x \\1 |\n|---|\n")
    assert written == page.replace("old\n", "\n*Title*\n\n| x \\1 |\n|---|\n\n")
    assert commands_in(written) == ["a", "a x"]


def test_every_benchmark_has_its_place_on_the_page():
    modules = (ROOT / "tests" / "benchmarks").glob("[a-z]*.py")
    runnable = {
        path.stem for path in modules if "\ndef main(" in path.read_text() and path.stem != "window_guest"
    }
    assert {command.split()[0] for command in commands_in(PAGE.read_text())} == runnable - {"peer_scores"}
