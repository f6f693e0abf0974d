"""Fetching the benchmarks. A folder appears under its final name only once it is whole."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import pooch

from salbow.datasets.sources import SOURCES, Source
from salbow.errors import SalbowError


def download(name: str, data: Path, *, progress: bool = True) -> None:
    """Complete `data / name`, using any of its files that are already there. Archives are kept."""
    folder = data / name
    failures = []
    for source in SOURCES[name]:
        try:
            if not source.present(folder):
                _install(source, folder, progress)
        except SalbowError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise SalbowError("\n".join(failures))


def download_all(data: Path, names: Iterable[str] = SOURCES, *, progress: bool = True) -> None:
    """Download every set that can be had, and then raise one error that names those that cannot."""
    failures = []
    for name in names:
        try:
            download(name, data, progress=progress)
        except SalbowError as error:
            failures.append(str(error))
    if failures:
        raise SalbowError("\n".join(["Some data sets are incomplete; the others are ready.", *failures]))


def _install(source: Source, folder: Path, progress: bool) -> None:
    path = folder / source.file
    remedy = f"Put a good copy at {path} by hand, and run the download again."
    if source.url is None:
        raise SalbowError(f"{source.file} comes with the set's development kit, at no known address. {remedy}")
    try:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            downloader = pooch.HTTPDownloader(progressbar=progress, timeout=60, chunk_size=2**16)
            pooch.retrieve(source.url, source.md5 and f"md5:{source.md5}", source.file, folder, None, downloader)
        elif source.md5 and pooch.file_hash(str(path), "md5") != source.md5:
            raise SalbowError(f"{source.file} does not have the MD5 sum {source.md5}. {remedy}")
    except SalbowError:
        raise
    except ValueError as error:
        raise SalbowError(f"{source.url} does not have the MD5 sum {source.md5}. {remedy}") from error
    except OSError as error:
        reason = getattr(getattr(error, "response", None), "reason", error.strerror or type(error).__name__)
        raise SalbowError(f"cannot fetch {source.url} ({reason}). {remedy}") from error

    if source.unpacks_to:
        try:
            _unpack(path, source.unpacks_to)
        except (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
            reason = str(error).splitlines()[0].rstrip(".:")
            raise SalbowError(f"cannot unpack {source.file} ({reason}). Delete it. {remedy}") from error
    elif path.read_bytes().lstrip().startswith(b"<"):
        path.unlink()
        raise SalbowError(f"{source.url} answered with a web page. {remedy}")


def _unpack(archive: Path, folders: Sequence[str]) -> None:
    """Move the named folders beside the archive, from however deep in it, or in an archive within it."""
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=archive.parent) as scratch:
        _extract(archive, Path(scratch))
        for name in folders:
            for inner in list(Path(scratch).rglob(f"{name}.tar.gz")):
                _extract(inner, inner.parent)
            if (archive.parent / name).exists():
                continue
            found = [path for path in Path(scratch).rglob(name) if "__MACOSX" not in path.parts]
            if not found:
                raise FileNotFoundError(f"it holds no folder {name}")
            shutil.move(min(found, key=lambda path: len(path.parts)), archive.parent / name)


def _extract(archive: Path, into: Path) -> None:
    """Neither library call writes outside `into`: zipfile drops `..`, and the tar filter refuses it."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(into)
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(into, filter="data")
            # A tar file that is cut short between two members looks whole, but for its closing zeros.
            tar.fileobj.seek(tar.offset)
            if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it is cut short")
