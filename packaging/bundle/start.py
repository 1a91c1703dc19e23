"""The bundle's program: the command line, which opens the window when it is given no command."""

import os

from tagseg.cli import main

# The loader has read this path by now. Left in place, it would lend our libraries to the file manager.
os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
os.environ["HF_HUB_DISABLE_XET"] = "1"  # one file needs no second download client, so it is left out
main()
