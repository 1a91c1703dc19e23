"""Third-party notices, from the licence files of whatever went into the bundle."""

import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

NAME = "THIRD-PARTY-NOTICES.txt"

_TEXTS = Path(__file__).with_name("licences")
_LICENCE_FILE = re.compile(r"(?i)(^|/)(licen[cs]e|copying|notice|patents|thirdpartynotices)[^/]*$|/licenses/")
_GPL_LIBRARY = re.compile(r"readline|gdbm|x26[45]|fftw|libgsl|glpk|jbig|VirtualKeyboard|Qt6(Charts|Lottie)")
_GPL = re.compile(r"(?<!L)GPL|GNU (Affero )?General Public")
_CHOICE = re.compile(r"LGPL|exception", re.IGNORECASE)


def compose(sources: Sequence[Path]) -> str:
    """`sources` are the files that were bundled. Stops the build if any is under the GPL alone."""
    bundled = {source.resolve() for source in sources if source.is_absolute()}
    packages = [each for each in distributions() if each.name != "tagseg" and bundled & _files(each)]
    packages.append(distribution("pyinstaller"))  # its loader is the program's first part
    packages = sorted({each.name: each for each in packages}.values(), key=lambda each: each.name.lower())
    libraries = sorted(file for file in bundled if re.search(r"\.(so|dylib|dll)\b", file.name))
    refused = [file.name for file in libraries if _GPL_LIBRARY.search(file.name)]
    refused += [each.name for each in packages if is_gpl(_terms(each))]
    if refused:
        sys.exit(f"The bundle may hold nothing that is under the GPL: {', '.join(refused)}")

    homes = (Path(sys.prefix).resolve(), Path(sysconfig.get_path("stdlib")).resolve())
    foreign = [file for file in libraries if not any(map(file.is_relative_to, homes))]
    sections = [
        ("Third-party software in TagSeg", _read(_TEXTS.with_name("preface.txt"))),
        ("Packages", "\n".join(f"{each.name} {each.version}: {_terms(each)}" for each in packages)),
        (f"Python {platform.python_version()}", _python_licence()),
        *(section for each in packages for section in _own_texts(each)),
        *_system_texts(foreign),
        *((file.stem, _read(file)) for file in sorted(_TEXTS.iterdir())),
    ]
    return "\n".join(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text.strip()}\n" for title, text in sections)


def is_gpl(terms: str) -> bool:
    return bool(_GPL.search(terms)) and not _CHOICE.search(terms)


def _files(package: Distribution) -> set[Path]:
    root = Path(str(package.locate_file(""))).resolve()
    return {root / file for file in package.files or ()}


def _terms(package: Distribution) -> str:
    """Packages state them in one of three fields, and some put a whole licence in the last."""
    classifiers = [each for each in package.metadata.get_all("Classifier", []) if each.startswith("License")]
    stated = [
        *package.metadata.get_all("License-Expression", []),
        *(each.splitlines()[0] for each in package.metadata.get_all("License", []) if 0 < len(each) < 200),
        ", ".join(each.rpartition(" :: ")[2] for each in classifiers),
    ]
    return stated[0] or "see below"


def _own_texts(package: Distribution) -> Iterator[tuple[str, str]]:
    for file in package.files or ():
        if _LICENCE_FILE.search(file.as_posix()) and file.suffix not in (".py", ".pyc"):
            yield f"{package.name}: {file.name}", _read(Path(file.locate()))


def _python_licence() -> str:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return _read(next(filter(Path.exists, places)))


def _system_texts(libraries: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """Those that came from the system. Only Debian and its kin keep licences where they can be found."""
    for library in libraries:
        if library.name.startswith("libpython"):
            continue
        try:
            owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.name}"], text=True)
            yield library.name, _read(Path("/usr/share/doc", owner.partition(":")[0], "copyright"))
        except (OSError, subprocess.CalledProcessError):
            print(f"Add the licence of {library} to {NAME} by hand.", file=sys.stderr)


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
