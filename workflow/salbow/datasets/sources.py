"""The official files of each benchmark. Addresses and MD5 sums are as public loaders state them."""

from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    file: str
    url: str | None  # None where the file has to be fetched by hand
    md5: str | None = None
    unpacks_to: tuple[str, ...] = ()  # the folders that an archive holds

    def present(self, folder: Path) -> bool:
        return all((folder / name).exists() for name in self.unpacks_to or [self.file])


def _at(base: str, file: str, md5: str | None = None, *unpacks_to: str) -> Source:
    return Source(file, f"{base}/{file}", md5, unpacks_to)


FLOWERS = "https://www.robots.ox.ac.uk/~vgg/data/flowers"
VOC = "http://host.robots.ox.ac.uk/pascal/VOC/download"
GRAZ = "http://www.emt.tugraz.at/~pinz/data/GRAZ_01"
SCENES = "https://web.archive.org/web/20070829035029/http://www-cvr.ai.uiuc.edu/ponce_grp/data"
SCENE_CLASSES = (
    *("CALsuburb", "MITcoast", "MITforest", "MIThighway", "MITinsidecity", "MITmountain", "MITopencountry"),
    *("MITstreet", "MITtallbuilding", "PARoffice", "bedroom", "industrial", "kitchen", "livingroom", "store"),
)
MIT = "http://web.mit.edu/torralba/www"
MICROSOFT = "http://download.microsoft.com/download/3/3/9/339D8A24-47D7-412F-A1E8-1A415BC48A15"

SOURCES = {
    "voc2005": [
        _at(VOC, "voc2005_1.tar.gz", "6fbeaee73a81c462b190ca837b977896", "VOC2005_1"),
        _at(VOC, "voc2005_2.tar.gz", "15ec3d318b84ffdfa25f1e05de0014e2", "VOC2005_2"),
        Source("imgsets", None),
    ],
    "flowers102": [
        _at(f"{FLOWERS}/102", "102flowers.tgz", "52808999861908f626f3c1f4e79d11fa", "jpg"),
        _at(f"{FLOWERS}/102", "imagelabels.mat", "e0620be6f572b9609742df49c70aed4d"),
        _at(f"{FLOWERS}/102", "setid.mat", "a5357ecc9cb78c4bef273ce3793fc85c"),
    ],
    "flowers17": [
        _at(f"{FLOWERS}/17", "17flowers.tgz", "b59a65d8d1a99cd66944d474e1289eab", "jpg"),
        _at(f"{FLOWERS}/17", "datasplits.mat", "4828cddfd0d803c5abbdebcb1e148a1e"),
    ],
    "people": [
        _at(GRAZ, "persons.zip", None, "persons"),
        _at(GRAZ, "no_bike_no_person.zip", None, "no_bike_no_person"),
    ],
    "scene15": [
        _at(
            f"{SCENES}/scene_categories",
            "scene_categories.zip",
            "58828019197b2ad0a7efb472e7a85c2a",
            *SCENE_CLASSES,
        )
    ],
    "indoor67": [
        _at("http://groups.csail.mit.edu/vision/LabelMe/NewImages", "indoorCVPR_09.tar", None, "Images"),
        _at(MIT, "TrainImages.txt"),
        _at(MIT, "TestImages.txt"),
    ],
    "msrcv2": [_at(MICROSOFT, "msrc_objcategimagedatabase_v2.zip", None, "MSRC_ObjCategImageDatabase_v2")],
    "caltech101": [
        Source(
            "caltech-101.zip",
            "https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip?download=1",
            "3138e1922a9193bfa496528edbbc45d0",
            ("101_ObjectCategories",),
        )
    ],
}
