import openpyxl
import pytest

from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError

ROWS = "pics/a.jpg,cat\npics/b.jpg,cat\npics/c.jpg,dog\n"
PLAIN = "path,label\n" + ROWS


@pytest.fixture
def read(tmp_path):
    (tmp_path / "pics").mkdir()
    for name in "abc":
        (tmp_path / f"pics/{name}.jpg").touch()

    def read(text, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_dataset(tmp_path / "t.csv", **options)

    return read


def assert_plain(dataset, folder):
    expected = [(f"{folder}/pics/{n}.jpg", (c,)) for n, c in zip("abc", ["cat", "cat", "dog"], strict=True)]
    assert [(picture.path, picture.labels) for picture in dataset.pictures] == expected
    assert dataset.skipped == []


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        ROWS,
        *(PLAIN.replace(",", separator) for separator in [";", "\t", "|", " ", ", "]),
        PLAIN.replace("/", "\\").replace("\n", "\r\n"),
        "\ufeff" + PLAIN,
        "Pets, 2024\n\n" + PLAIN.replace("\n", "\n,\n\n"),
        "Pets\n" + ROWS,
        "Datei,Tier\n" + ROWS,
        ",Tier,Datei\n0,cat,pics/a.jpg\n1,cat,pics/b.jpg\n2,dog,./pics/c.jpg",
        "File Name,Class,site\n" + ROWS.replace("\n", ",north\n"),
    ],
)
def test_forms(read, tmp_path, text):
    assert_plain(read(text), tmp_path)


@pytest.mark.parametrize("form", ["{}", "{}.JPG", "pics/{}.jpg", "C:\\My photos\\{}.jpg"])
def test_images_folder(read, tmp_path, form):
    text = "id,kind\n{},cat\n{},cat\n{},dog\n".format(*map(form.format, "abc"))
    assert_plain(read(text, images=tmp_path / "pics"), tmp_path)


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [
        (["NA", "None", "nan"], "utf-8"),
        (["01", "1", "0.5"], "utf-8"),
        (["é 花", "a, b", "=1+1"], "utf-8"),
        (["Taë Rôtâ-Toçnötô", "✅", "x"], "utf-8"),
        (["é 花", "x", "x"], "utf-16"),
        (["érable", "chêne", "Größe"], "cp1252"),
        (["café", "café", "thé"], "cp1252"),
    ],
)
def test_labels_stay_as_written(read, labels, encoding):
    text = "path,label\n" + "".join(f'pics/{n}.jpg,"{c}"\n' for n, c in zip("abc", labels, strict=True))
    dataset = read(text, encoding)
    assert [picture.labels[0] for picture in dataset.pictures] == labels
    assert bool(dataset.notes) == (encoding == "cp1252")


def test_excel(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet()
    for row in [["Pets"], [], ["photo", "grade"], ["a", "01"], ["b", 1], ["c", 0.5]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    dataset = read_dataset(tmp_path / "t.xlsx", images=tmp_path / "pics")
    assert [picture.labels[0] for picture in dataset.pictures] == ["01", "1", "0.5"]


def test_split_and_group(read):
    text = "path,label,Split,group\npics/a.jpg,x,Training,7\npics/b.jpg,x,valid,7\npics/c.jpg,y,TEST,\n"
    assert [(*p.roles, p.group) for p in read(text).pictures] == [("train", "7"), ("val", "7"), ("test", "")]
    assert [p.group for p in read(text.replace("group", "plant"), group_column="plant").pictures] == [
        "7",
        "7",
        "",
    ]
    with pytest.raises(SalbowError, match=r"pics/c\.jpg is 'later'"):
        read(text.replace("TEST", "later"))


def test_unmatched_rows_and_pictures(read):
    dataset = read("path,label\npics/z.jpg,cat\npics/a.jpg,cat\npics/a.jpg,cat\npics/b.jpg,\n,dog\n")
    assert [picture.name for picture in dataset.pictures] == ["pics/a.jpg"]
    assert dataset.skipped == [
        ("pics/z.jpg", "no such picture"),
        ("pics/a.jpg", "listed twice"),
        ("pics/b.jpg", "no label"),
        ("dog", "the row names no picture"),
        ("c.jpg", "not in the table"),
    ]


def test_a_doubtful_name_is_not_guessed(read, tmp_path):
    (tmp_path / "pics/a.png").touch()
    dataset = read("id,label\na,cat\nb,cat\nother/c.jpg,dog\n", images=tmp_path)
    assert [picture.name for picture in dataset.pictures] == ["b"]
    assert "matches 2" in dict(dataset.skipped)["a"]


def test_ambiguous_columns_name_the_option(read, tmp_path):
    text = "file,animal,site\n" + ROWS.replace("\n", ",north\n")
    with pytest.raises(SalbowError, match=r"--label-column.*file, animal, site"):
        read(text)
    with pytest.raises(SalbowError, match="no column is called 'beast'"):
        read(text, label_column="beast")
    assert_plain(read(text, label_column="Animal"), tmp_path)
    assert_plain(read(text.partition("\n")[2], label_column="2"), tmp_path)
    text = "x,label,y\npics/a.jpg,cat,pics/b.jpg\npics/b.jpg,cat,pics/c.jpg\npics/c.jpg,dog,pics/a.jpg\n"
    with pytest.raises(SalbowError, match="--path-column"):
        read(text)
    assert_plain(read(text, path_column="x"), tmp_path)


@pytest.mark.parametrize(("text", "message"), [("", "not a table"), ("id,label\na,x\nb,y\n", "--images")])
def test_refusals(read, text, message):
    with pytest.raises(SalbowError, match=message):
        read(text)
