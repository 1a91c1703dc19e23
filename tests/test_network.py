"""Nothing goes to the network but the one download."""

import os
import subprocess
import sys

from tagseg.formats import write_tags
from tagseg.segmentation import Settings
from tagseg.workflows.projects import create_project

# A library may swallow the refusal, so each attempt is printed too.
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"):
        print("attempt:", event, arguments)
        raise OSError("refused")

sys.addaudithook(refuse)
"""

JOBS = """
import tagseg

tagseg.train("images", "bank.npz", tags="tags.csv")
tagseg.segment("bank.npz", "images/10.png", "masks")
tagseg.export("images", "export")
tagseg.suggest("images", "images/10.png", "suggestions.csv", tags="tags.csv", features=["deep"])
tagseg.search("images/10.png", "images", "found.csv", features=["deep"])
"""


def run_offline(code, folder, **environment):
    """As a user who has opted out of nothing. Returns what was printed."""
    opt_outs = ("TELEMETRY", "DO_NOT_TRACK", "OFFLINE", "TAGSEG_WEIGHTS")
    plain = {name: value for name, value in os.environ.items() if not any(map(name.__contains__, opt_outs))}
    command = [sys.executable, "-c", OFFLINE + code]
    return subprocess.check_output(command, cwd=folder, env=plain | environment, text=True)


def test_the_guard_sees_a_socket_whose_refusal_is_swallowed(tmp_path):
    assert "attempt" in run_offline("import socket\ntry: socket.socket()\nexcept OSError: pass", tmp_path)


def test_with_the_weights_cached_the_main_jobs_open_no_socket(tagged_folder, tmp_path, weights):
    from huggingface_hub.constants import HF_HUB_CACHE

    kept = ("00.png", "01.png", "03.png", "04.png", "05.png", "10.png")
    for name in tagged_folder.tags.keys() - kept:
        (tagged_folder.images / name).unlink()
    tags = {name: tagged_folder.tags[name] for name in kept}
    write_tags(tagged_folder.tags_csv, tags)
    create_project(tagged_folder.images, tags, Settings(features="dct"))
    home = tmp_path / "home"
    home.mkdir()

    printed = run_offline(JOBS, tmp_path, HF_HUB_CACHE=HF_HUB_CACHE, HOME=str(home), XDG_CACHE_HOME=str(home))

    assert "attempt" not in printed
    assert all((tmp_path / name).exists() for name in ("masks/10.png", "export/10.png", "found.csv"))
    # ONNX Runtime's telemetry is native code, which the guard can't see. It begins by storing a device id.
    assert not list(home.rglob("*onnxruntime*"))
