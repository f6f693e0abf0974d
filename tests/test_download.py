import hashlib
import io
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from layouts import make_layout
from salbow.datasets.benchmarks import present, read_benchmark
from salbow.datasets.download import download, download_all
from salbow.datasets.sources import SOURCES
from salbow.errors import SalbowError


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on loopback, which every source points to."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    base = f"http://127.0.0.1:{server.server_port}"
    for name, sources in SOURCES.items():
        local = [source._replace(url=source.url and f"{base}/{source.file}", md5=None) for source in sources]
        monkeypatch.setitem(SOURCES, name, local)
    yield folder
    server.shutdown()
    server.server_close()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def indoor(site, tmp_path):
    made = make_layout("indoor67", tmp_path / "made")
    shutil.make_archive(site / "indoorCVPR_09", "tar", made, "Images")
    for file in made.glob("*.txt"):
        shutil.copy(file, site)
    return site / "indoorCVPR_09.tar"


def test_checksum_progress_and_no_second_download(indoor, data, capsys):
    good = hashlib.md5(indoor.read_bytes()).hexdigest()
    SOURCES["indoor67"][0] = SOURCES["indoor67"][0]._replace(md5="0" * 32)
    with pytest.raises(SalbowError, match="MD5"):
        download("indoor67", data)
    assert not present("indoor67", data)
    SOURCES["indoor67"][0] = SOURCES["indoor67"][0]._replace(md5=good)
    download("indoor67", data)
    assert "100%" in capsys.readouterr().err
    shutil.rmtree(indoor.parent)
    download("indoor67", data)
    assert len(read_benchmark("indoor67", data).pictures) == 42


def test_archive_within_an_archive(site, tmp_path, data):
    made = make_layout("caltech101", tmp_path / "made")
    shutil.make_archive(tmp_path / "zip/caltech-101/101_ObjectCategories", "gztar", made)
    shutil.make_archive(site / "caltech-101", "zip", tmp_path / "zip")
    download("caltech101", data)
    assert len(read_benchmark("caltech101", data).pictures) == 105


def test_dead_address_then_a_file_by_hand(indoor, data):
    kept = indoor.rename(indoor.with_name("elsewhere"))
    with pytest.raises(SalbowError, match=f"at {data}/indoor67/indoorCVPR_09.tar by hand"):
        download("indoor67", data)
    kept.rename(data / "indoor67" / indoor.name)
    download("indoor67", data)
    assert present("indoor67", data)


def test_one_failure_does_not_stop_the_rest(indoor, data):
    with pytest.raises(SalbowError) as caught:
        download_all(data)
    assert {line.split(":")[0] for line in str(caught.value).splitlines()[1:]} == set(SOURCES) - {"indoor67"}
    assert present("indoor67", data)


@pytest.mark.parametrize("cut", ["within a member", "between members"])
def test_half_an_archive_leaves_no_set(indoor, data, cut):
    with tarfile.open(indoor) as tar:
        member = tar.getmembers()[-1]
    indoor.write_bytes(indoor.read_bytes()[: member.offset if cut == "between members" else member.offset_data + 9])
    with pytest.raises(SalbowError, match="cannot unpack"):
        download("indoor67", data)
    assert not any(path.is_dir() for path in (data / "indoor67").iterdir())


def test_a_web_page_is_not_a_list(indoor, data):
    indoor.with_name("TestImages.txt").write_text("<html>Moved</html>")
    with pytest.raises(SalbowError, match="web page"):
        download("indoor67", data)
    assert not present("indoor67", data)


def test_nothing_is_unpacked_outside(indoor, data):
    with tarfile.open(indoor, "a") as tar:
        tar.addfile(tarfile.TarInfo("../../escaped"), io.BytesIO())
    with pytest.raises(SalbowError, match="cannot unpack"):
        download("indoor67", data)
    assert not (data / "escaped").exists() and not present("indoor67", data)
