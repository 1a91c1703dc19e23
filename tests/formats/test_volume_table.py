from unittest.mock import Mock

import pytest

from tagseg.formats import VolumeTable, volume_table


def record(table, names, size):
    for name in names:
        table.record(name, {"active": size})


def rows(folder):
    header, *lines = (folder / "volumes.csv").read_text().splitlines()
    assert header == "image,class,ml"
    return sorted(lines)


@pytest.fixture
def folder(tmp_path):
    with VolumeTable(tmp_path, "abc", overwrite=False) as table:
        record(table, "abc", 1)
    return tmp_path


def test_the_file_is_not_rewritten_for_each_scan(tmp_path, monkeypatch):
    monkeypatch.setattr(volume_table, "write_table", writes := Mock(wraps=volume_table.write_table))
    names = list(map(str, range(20)))
    for size in (1, 2):
        with VolumeTable(tmp_path, names, overwrite=True) as table:
            record(table, names, size)
    assert writes.call_count == 6
    assert rows(tmp_path) == sorted(f"{name},active,2" for name in names)


def test_an_interrupted_run_leaves_a_row_for_every_mask(folder):
    def interrupted():
        with VolumeTable(folder, "bc", overwrite=True) as table:
            record(table, "b", 2)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert rows(folder) == ["a,active,1", "b,active,2", "c,active,1"]


def test_a_crash_leaves_no_wrong_row_and_loses_none(folder):
    record(VolumeTable(folder, "bc", overwrite=True), "b", 2)
    assert rows(folder) == ["a,active,1", "b,active,2"]
    with VolumeTable(folder, (), overwrite=False):
        pass
    assert rows(folder) == ["a,active,1", "b,active,2", "c,active,1"]
