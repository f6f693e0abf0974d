import json
import unicodedata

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
        "file;label;height\n" + ROWS.replace(",", ";").replace("\n", ";1,5\n"),
        "file,label,notes\n" + ROWS.replace("dog", "dog,it's 'odd', very"),
        PLAIN.replace("pics/", "%70ics/"),
        '"path" "label"\n"1" "pics/a.jpg" "cat"\n"2" "pics/b.jpg" "cat"\n"3" "pics/c.jpg" "dog"\n',
        "file,cat,dog\npics/a.jpg,1,0\npics/b.jpg,1.0,0\npics/c.jpg,0,1\n",
        "file,cat,dog\npics/a.jpg,x,\npics/b.jpg,x,\npics/c.jpg,,X\n",
        "image,mask,label\npics/a.jpg,pics/c.jpg,cat\npics/b.jpg,pics/a.jpg,cat\npics/c.jpg,pics/b.jpg,dog\n",
        "\n".join(json.dumps(dict(zip(("file_name", "label"), row.split(","), strict=True))) for row in ROWS.split()),
        json.dumps([{"image": row[:10], "label": [row[11:]], "box": {"x": 1}} for row in ROWS.split()], indent=2),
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
    assert ("was read as" in dataset.notes[0]) == (encoding == "cp1252")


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


@pytest.mark.parametrize(
    ("file", "cell"),
    [
        ("0007.jpg", "7"),
        ("0007.jpg", "7.0"),
        ("0007.jpg", "7.jpg"),
        ("my é.jpg", "/data/local-files/?d=pics/my%20%C3%A9.jpg"),
        ("my é.jpg", "https://example.org/x/my%20%C3%A9.jpg?signature=a/b"),
        ("my é.jpg", unicodedata.normalize("NFD", "my é.jpg")),
        ("my leaf (1).jpg", "/data/upload/3/0badf00d-my_leaf_1.jpg"),
        ("50%25.jpg", "50%25.jpg"),
    ],
)
def test_names_as_tools_export_them(read, tmp_path, file, cell):
    (tmp_path / "pics" / file).touch()
    dataset = read(f"image,choice\n{cell},cat\nb.jpg,cat\nc.jpg,dog\n", images=tmp_path / "pics")
    assert dataset.pictures[0][:3] == (f"{tmp_path}/pics/{file}", cell, ("cat",))


def test_a_like_name_is_not_the_picture(read, tmp_path):
    (tmp_path / "pics/d1.jpg").touch()
    (tmp_path / "pics/e.jpg").symlink_to("absent")
    assert dict(read(PLAIN + "d(1).jpg,dog\n", images=tmp_path / "pics").skipped)["d(1).jpg"] == "no such picture"
    assert "a link" in dict(read(PLAIN + "pics/e.jpg,dog\n").skipped)["pics/e.jpg"]


def test_row_numbers_are_not_taken_for_ids(read, tmp_path):
    for n in range(3):
        (tmp_path / f"pics/00{n}.jpg").touch()
    with pytest.raises(SalbowError, match=r"such cells as 'x\.jpg', and .* such files as '000\.jpg'") as refusal:
        read("id,file,label\n0,x.jpg,cat\n1,y.jpg,cat\n2,z.jpg,dog\n", images=tmp_path / "pics")
    assert "--images" not in str(refusal.value)


def test_a_list_whose_names_hold_spaces(read, tmp_path):
    for n in range(6):
        (tmp_path / f"my pic ({n}).jpg").touch()
    dataset = read("".join(f"my pic ({n}).jpg {n % 2}\n" for n in range(6)))
    assert [picture.labels[0] for picture in dataset.pictures] == list("010101")


def columns(*lines):
    """A table of the three pictures, with these other columns."""
    names = ["path", "pics/a.jpg", "pics/b.jpg", "pics/c.jpg"]
    return "".join(f"{name},{line}\n" for name, line in zip(names, lines, strict=True))


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (columns("label", "x;y;z", "y; x;y", ";"), None),
        (columns("tags", "x;y;z", "y;x", ";"), "tags"),
        (columns("x,y,z", "1,1,1", "1,1,0", "0,0,0"), None),
        (columns("x,y,z,sex", "yes,yes,yes,F", "yes,yes,no,F", "no,no,no,M"), None),
        (columns("x,y,z,blurred", "1,1,1,0", "1,1,0,1", "0,0,0,1"), "x, y,4"),
        (columns("first,second", "x;y,z", "x,y", ";,"), "first,second"),
        (columns("label", "\"['x', 'y', 'z']\"", '"{""choices"": [""x"", ""y""]}"', "[]"), None),
    ],
)
def test_several_labels(read, text, option):
    dataset = read(text, label_column=option)
    assert dataset.multilabel and [sorted(p.labels) for p in dataset.pictures] == [["x", "y", "z"], ["x", "y"], []]


def test_semicolons_in_every_row_are_no_separator(read):
    dataset = read("pics/a.jpg,x;y;z\npics/b.jpg,x;y;z\npics/c.jpg,w;x;y\n")
    assert dataset.classes == ["w", "x", "y", "z"]


@pytest.mark.parametrize("text", [columns("label", "x", "", "y"), columns("x,y", "1,0", "0,0", "0,1")])
def test_rows_with_no_label(read, text):
    dataset = read(text)
    assert [(p.name, p.labels) for p in dataset.unlabelled] == [("pics/b.jpg", ())] and not dataset.multilabel
    assert dataset.skipped == [("pics/b.jpg", "no label")] and dataset.classes == ["x", "y"]


def test_labels_that_look_alike_are_one(read):
    assert read(columns("label", "é x", "e\u0301 x", "é\u00a0x\u00a0")).classes == ["é x"]
    assert read(columns("label", "\uff4fak", "oak\0", "m²")).classes == ["m²", "oak"]


@pytest.mark.parametrize(
    "lines",
    [
        ("label,is_valid", "x,False", "y,False", "x,True"),
        ("label,isTrain", "x,1", "y,1", "x,0"),
        ("label,train,test", "x,1,0", "y,1,0", "x,0,1"),
        ("label,Usage", "x,Training", "y,Training", "x,PublicTest"),
        ("label,fold", "x,train", "y,train", "x,hold-out"),
        ("x,y,is_test", "1,0,0", "0,1,0", "1,0,1"),
    ],
)
def test_a_split_under_another_name(read, lines):
    found = [(*picture.labels, *picture.roles, picture.fold) for picture in read(columns(*lines)).pictures]
    assert found == [("x", "train", ""), ("y", "train", ""), ("x", "test", "")]


def test_the_vehicle_is_a_class(read):
    dataset = read(columns("bus,car,train", "1,0,0", "0,1,0", "0,0,1"))
    assert [(*picture.labels, *picture.roles) for picture in dataset.pictures] == [("bus",), ("car",), ("train",)]


@pytest.mark.parametrize(
    ("rows", "roles"),
    [
        ("x/train/a.jpg,p x/train/b.jpg,q x/TestSet/c.jpg,p", ["train", "train", "test"]),
        ("p/train/a.jpg,p q/train/b.jpg,q p/test/c.jpg,p", ["train", "train", "test"]),
        ("test/a.jpg,p test/b.jpg,q", []),
        ("test/a.jpg,1 control/b.jpg,0", []),
        ("train/a.jpg,train test/b.jpg,test", []),
    ],
)
def test_a_split_in_the_paths(read, tmp_path, rows, roles):
    for row in rows.split():
        (path := tmp_path / row.partition(",")[0]).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert [role for p in read("path,label\n" + rows.replace(" ", "\n")).pictures for role in p.roles] == roles


def test_an_owners_split_outranks_folds(read):
    dataset = read(columns("label,Fold,split", "x,0,train", "y,1,", "x,,val"))
    assert [(p.fold, p.roles) for p in dataset.pictures] == [("", ("train",)), ("", ("test",))]
    folded = read(columns("label,Fold,split", "x,0,train", "y,1,", "x,,"))
    assert [(p.fold, p.roles) for p in folded.pictures] == [("0", ("train",)), ("1", ()), ("", ())]
    assert folded.notes == ["Columns taken: path for paths; label for labels; split for the split; Fold for folds."]


def test_labels_from_the_paths(read):
    dataset = read("pics/a.jpg\npics/b.jpg\npics/c.jpg\n", label_pattern=r"^([ab])\.")
    assert dataset.classes == ["a", "b"] and len(dataset.unlabelled) == 1


def test_merged_cells_and_further_sheets(read, tmp_path):
    book = openpyxl.Workbook()
    for at, row in enumerate([["Pets"], ["photo", "class"], *(row.split(",") for row in ROWS.split())], 3):
        for column, cell in zip("BC", row, strict=False):
            book.active[f"{column}{at}"] = cell
    for cells in ("B3:C3", "C5:C6"):
        book.active.merge_cells(cells)
    book.create_sheet("More").append(["pics/a.jpg", "eel"])
    book.save(tmp_path / "t.xlsx")
    assert_plain(dataset := read_dataset(tmp_path / "t.xlsx"), tmp_path)
    assert "also named in More" in dataset.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a table"),
        ("file,label\n", "has no rows"),
        ("id,label\na,x\nb,y\n", "'b' is not in .* --images"),
        (columns("label,site", ",N", ",N", ",S"), "'label' is empty"),
        (columns("Tier,Ort", ",N", ",N", ",S"), "'Tier' is empty"),
        (columns("Sex", "F", "F", "M"), "no column holds labels"),
        (columns("site_id,height", "N,1.5", "N,2", "S,3"), "no column holds labels"),
        (columns("x,y,verified", "1,0,1", "0,1,1", "0,1,0"), "whether verified is a class"),
        (columns("label,valid", "x,1", "x,1", "y,0"), "'valid' holds for most rows"),
        (columns("label", "x", "x,y", "y"), "pics/b.jpg, x, y' has more cells"),
        (columns("label", "x", '"x', "y"), "quote mark before 'x' is not closed"),
        (columns("label,notes", 'x,"', 'x,"', "y,"), "quote mark"),
        ("name,status,kind\n[t],[t],[t]\n" + ROWS.replace(",", ",ok,"), "The columns are: name, status, kind"),
        ('{"file": "pics/a.jpg"}\n{"file": \n', "line 2 is not JSON"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(SalbowError, match=message):
        read(text)


def test_an_archive_is_named(tmp_path):
    (tmp_path / "photos.tar.gz").touch()
    with pytest.raises(SalbowError, match="Unpack it first"):
        read_dataset(tmp_path / "photos.tar.gz")
