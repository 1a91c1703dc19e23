import pytest

from tagseg.project import Project
from tests.project.model import tag


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, help="how often to kill a process that is editing a project")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "odd ?name#%20"
    folder.mkdir()
    for name in "abc":
        (folder / f"{name}.png").write_text(name)
    with Project(folder) as project:
        tag(project, "a.png", "b.png")
    return folder
