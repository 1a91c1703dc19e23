import io
import json

import numpy as np
import pytest

from tagseg.errors import TagSegError
from tagseg.segmentation import Bank, Example, predict


def rewritten(bank, path, header=(), **arrays):
    stored = dict(np.load(io.BytesIO(bank.to_bytes())))
    stored["header"] = json.dumps(json.loads(str(stored["header"])) | dict(header))
    np.savez(path, **stored | arrays)
    return path


def test_a_saved_bank_gives_the_same_mask(lab, tmp_path):
    bank, example = lab.train(), Example(lab.paths[10])
    bank.save(tmp_path / "bank.npz")
    loaded = Bank.load(tmp_path / "bank.npz")
    assert (loaded.classes, loaded.settings) == (bank.classes, bank.settings)
    assert np.array_equal(predict(loaded, example).mask, predict(bank, example).mask)


def test_what_cannot_be_used_is_refused_with_its_cause(lab, tmp_path):
    bank, path = lab.train(), tmp_path / "bank.npz"
    for change, message in [
        ({"header": {"version": 2}}, "newer TagSeg"),
        ({"header": {"encoder": "another"}}, "needs an encoder"),
        ({"header": {"format": "tagseg tumor model"}}, "not a filter bank"),
        ({"header": {"classes": []}}, "damaged"),
        ({"filters": bank.filters[:, 1:]}, "damaged"),
        ({"bias": bank.bias * np.nan}, "damaged"),
        ({"filter_classes": bank.filter_classes + 3}, "damaged"),
        ({"readout": np.array([print], object)}, "damaged"),
    ]:
        with pytest.raises(TagSegError, match=f"bank.npz: .*{message}"):
            Bank.load(rewritten(bank, path, **change))


def test_a_cut_or_scrambled_file_is_never_misread(lab):
    data, rng = lab.train().to_bytes(), np.random.default_rng(0)
    for position in rng.integers(len(data), size=40):
        for damaged in (
            data[:position],
            data[:position] + bytes([data[position] ^ 255]) + data[position + 1 :],
        ):
            try:
                survivor = Bank.load(damaged)
            except TagSegError:
                continue
            assert survivor.to_bytes() == data  # the byte was one that the archive ignores
