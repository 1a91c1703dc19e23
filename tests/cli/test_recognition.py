import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import tagseg
from tagseg.cli import recognition
from tagseg.cli.commands import app
from tagseg.progress import Cancelled
from tagseg.recognition.methods import SEARCHES, SUGGESTERS
from tagseg.workflows.projects import create_project

QUICK = ["--features", "colour,lbp"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """Six pictures of each of three kinds in `known`, and two of each in `new`."""
    root, rng = tmp_path_factory.mktemp("scenes"), np.random.default_rng(0)
    down, across = np.mgrid[:64, :80]
    patterns = {"bars": across // 5 % 2, "checks": (down // 8 + across // 8) % 2, "lines": down // 4 % 2}
    for tint, (kind, pattern) in zip(np.eye(3), patterns.items(), strict=True):
        for number in range(8):
            path = root / ("known" if number < 6 else "new") / kind / f"{number}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            pixels = (
                50
                + np.roll(pattern, number, (0, 1))[..., None] * (60 + 120 * tint)
                + rng.normal(0, 8, (64, 80, 3))
            )
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return root


@pytest.fixture(autouse=True)
def cache(scenes, monkeypatch):
    monkeypatch.setenv("TAGSEG_CACHE", str(scenes / "cache"))
    return scenes / "cache"


def features_for(method):
    return QUICK if "colour" in method.readable else ["--features", "dct"]


@pytest.mark.parametrize("method", SUGGESTERS)
def test_every_method_suggests_the_right_tag(scenes, tmp_path, method):
    options = ["--method", method, *features_for(SUGGESTERS[method])]
    result = run("suggest", scenes / "known", scenes / "new", *options, "-o", tmp_path / "tags.csv")
    assert result.exit_code == 0, result.output
    expected = [[f"{kind}/{number}.png", kind] for kind in ("bars", "checks", "lines") for number in (6, 7)]
    assert rows(tmp_path / "tags.csv") == [["image", "tags"], *expected]


@pytest.mark.parametrize("method", SEARCHES)
def test_every_method_finds_images_of_the_same_kind_first(scenes, tmp_path, method):
    options = ["--method", method, *features_for(SEARCHES[method]), "--top", 2]
    result = run("search", scenes / "new", scenes / "known", *options, "-o", tmp_path / "found.csv")
    assert result.exit_code == 0, result.output
    header, *found = rows(tmp_path / "found.csv")
    assert header == ["query", "rank", "image", "score"]
    assert [row[1] for row in found] == ["1", "2"] * 6
    assert all(query.split("/")[0] == image.split("/")[0] for query, _, image, _ in found)


def test_the_help_names_every_method():
    assert set(recognition._SUGGESTERS.replace(" or", ",").strip(".").split(", ")) == set(SUGGESTERS)
    assert set(recognition._SEARCHES.replace(" or", ",").strip(".").split(", ")) == set(SEARCHES)


def test_the_deep_default_needs_one_image_of_each_class(scenes, tmp_path, weights):
    (tmp_path / "tags.csv").write_text(
        "image,tags\nbars/0.png,bars\nchecks/0.png,checks\nlines/0.png,lines\n"
    )
    found = tagseg.suggest(scenes / "known", scenes / "new", tags=tmp_path / "tags.csv", weights=weights)
    assert all([each.label.name for each in tags] == [name.split("/")[0]] for name, tags in found.items())
    assert all(0.5 < tags[0].confidence < 0.97 for tags in found.values())


def test_several_tags_come_best_first_and_read_back_as_tags(tagged_folder, tmp_path):
    project = create_project(tagged_folder.images, tagged_folder.tags)
    result = run("suggest", project, project, *QUICK, "--confidences", "-o", tmp_path / "new.csv")
    assert result.exit_code == 0, result.output
    _, (_, both, chances), (_, one, _) = rows(tmp_path / "new.csv")
    assert (set(both.split(";")), one) == ({"stripes", "dots"}, "stripes")
    assert chances.split(";") == sorted(chances.split(";"), reverse=True)
    assert run("import", tmp_path / "new.csv", project).exit_code == 0


def test_a_region_is_searched_for_by_itself(tagged_folder):
    down, across = np.nonzero(tagged_folder.truth["02.png"] == 2)
    region = f"{down.min() + 8}:{down.max() - 8} {across.min() + 8}:{across.max() - 8}"
    images = tagged_folder.images
    found = tagseg.search(images / "02.png", images, region=region, features=["colour"], top=4)["02.png"]
    assert all((tagged_folder.truth[match.image] == 2).any() for match in found)
    with pytest.raises(tagseg.TagSegError, match=r"02\.png: the region lies outside"):
        tagseg.search(images / "02.png", images, region="500:600 0:10", features=["colour"])


def test_compare_shows_and_writes_its_tables(scenes, tmp_path):
    result = run("compare", scenes / "known", "--method", "default,lp-mkl", *QUICK, "-o", tmp_path)
    assert result.exit_code == 0, result.output
    assert all(text in result.output for text in ("accuracy", "100.0%", "Kernel weights", "How alike"))
    assert rows(tmp_path / "confusion.csv")[:2] == [
        ["method", "given", "bars", "checks", "lines"],
        ["default", "bars", "6", "0", "0"],
    ]
    (_, *kernels), (method, *shares) = rows(tmp_path / "weights.csv")
    assert (kernels, method, sum(map(float, shares))) == (
        ["colour", "lbp"],
        "lp-mkl",
        pytest.approx(1, abs=1e-3),
    )
    assert rows(tmp_path / "alignment.csv")[1][:2] == ["colour", "1.0000"]


def test_duplicates_are_listed(tagged_folder, tmp_path):
    Image.open(tagged_folder.images / "02.png").resize((64, 48)).save(tagged_folder.images / "small.jpg")
    assert run("duplicates", tagged_folder.images, "-o", tmp_path / "sets.csv").exit_code == 0
    groups = {image: group for group, image in rows(tmp_path / "sets.csv")[1:]}
    assert [image for image in groups if groups[image] == groups["02.png"]] == ["02.png", "small.jpg"]


@pytest.mark.parametrize(
    ("tags", "command", "message"),
    [
        ("bars/0.png,bars\nbars/1.png,bars", ["suggest"], "Every tagged image is tagged bars"),
        ("bars/0.png,", ["suggest"], "No readable image is tagged"),
        ("bars/0.png,bars", ["search", "--method", "evolved"], "learns from tags"),
        ("bars/0.png,bars", ["search", "--method", "best"], "Choose from default, cosine"),
        ("bars/0.png,a\nbars/1.png,b", ["suggest", "--method", "local"], "cannot read 'colour'"),
        ("bars/0.png,a\nbars/1.png,b", ["compare"], "at least two images each"),
    ],
)
def test_too_little_to_go_on_is_explained(scenes, tmp_path, tags, command, message):
    (tmp_path / "tags.csv").write_text(f"image,tags\n{tags}\n")
    folders = [scenes / "known"] * (1 if command == ["compare"] else 2)
    result = run(*command, *folders, *QUICK, "--tags", tmp_path / "tags.csv", "-o", tmp_path / "out.csv")
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not (tmp_path / "out.csv").exists()


def test_a_bad_file_is_skipped_and_no_table_is_lost(scenes, tmp_path):
    new = shutil.copytree(scenes / "new", tmp_path / "new")
    (new / "bad.png").write_bytes(b"not a picture")
    command = ["suggest", scenes / "known", new, *QUICK, "-o", out := tmp_path / "out.csv"]
    result = run(*command)
    assert (result.exit_code, "bad.png" in result.stderr, len(rows(out))) == (1, True, 7)
    assert "already exists" in run(*command).stderr
    assert "holds your own tags" in run(*command, "--overwrite", "--tags", out).stderr


@pytest.mark.parametrize("method", ["default", "hybrid-mkl", "mksr-1"])
def test_cancelling_writes_nothing(scenes, tmp_path, method):
    def cancel(stage, done, total):
        if "images" not in stage or stage.startswith("Comparing"):
            raise Cancelled

    with pytest.raises(Cancelled):
        tagseg.suggest(
            scenes / "known",
            scenes / "new",
            tmp_path / "out.csv",
            method=method,
            features="colour",
            progress=cancel,
        )
    assert not list(tmp_path.iterdir())


def test_votes_skip_a_bad_file_as_the_other_methods_do(scenes, tmp_path):
    folder = shutil.copytree(scenes / "new", tmp_path / "new")
    (folder / "bars" / "bad.png").write_text("no picture")
    result = run(
        "suggest", folder, folder, "--method", "votes", "--features", "dct", "-o", tmp_path / "t.csv"
    )
    assert (result.exit_code, "bad.png" in result.output) == (1, True)
    assert len(rows(tmp_path / "t.csv")) == 1 + 6


@pytest.mark.parametrize(("method", "features"), [("default", "colour"), ("local", "dct")])
def test_two_images_that_share_a_tag_are_enough(scenes, tmp_path, method, features):
    tags = tmp_path / "tags.csv"
    tags.write_text("image,tags\nbars/6.png,cloth;bars\nlines/6.png,cloth;lines\n")
    found = tagseg.suggest(scenes / "new", scenes / "new", tags=tags, method=method, features=features)
    assert {each.label.name for each in found["bars/6.png"]} - {"bars"} == {"cloth"}


def test_the_folder_of_new_images_is_not_learned_as_their_tag(scenes, tmp_path):
    folder = shutil.copytree(scenes / "known", tmp_path / "photos")
    shutil.copytree(scenes / "new" / "bars", folder / "unsorted")
    result = run("suggest", folder, folder / "unsorted", *QUICK, "-o", tmp_path / "tags.csv")
    assert (result.exit_code, "Move it out" in " ".join(result.output.split())) == (1, True)
    assert not (tmp_path / "tags.csv").exists()


def test_suggestions_in_several_rounds_count_the_whole_folder(scenes, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSEG_CACHE", str(tmp_path))
    monkeypatch.setattr("tagseg.workflows.suggesting._NEW_AT_ONCE", 4)
    reports = []
    found = tagseg.suggest(
        scenes / "known", scenes / "new", features=["colour"], progress=lambda *report: reports.append(report)
    )
    counts = [done for stage, done, total in reports if (stage, total) == ("Describing images", 6)]
    assert counts == sorted(counts)
    assert set(counts) == set(range(7))
    assert len(found) == 6
