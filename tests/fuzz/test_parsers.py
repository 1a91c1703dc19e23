import contextlib
import random
from pathlib import Path

import pytest

from tagseg.errors import TagSegError
from tests.fuzz.parsers import PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_sound_input_is_read_and_damage_gets_a_message(name, tmp_path):
    """The damage is what the fuzzer has found, and a few seeded cuts and changes."""
    parser, rng = PARSERS[name], random.Random(0)
    file = tmp_path / parser.name
    damaged = [found.read_bytes() for found in Path(__file__).parent.glob(f"found/{name}.*")]
    for seed in parser.seeds():
        file.write_bytes(seed)
        assert parser.read(file)
        for place in rng.choices(range(len(seed)), k=30):
            damaged += [
                seed[:place],
                seed[:place] + rng.choice([b"9", b"-", b'"', b"\xff", b""]) + seed[place + 1 :],
            ]
    for data in damaged:
        file.write_bytes(data)
        with contextlib.suppress(TagSegError):
            parser.read(file)
