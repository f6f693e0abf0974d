"""Short hashes that name contents: of values, of files, and of code with all that it imports."""

import ast
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any

PARSED: dict[str, Any] = {}  # what each source file came to, by its hash; a caller may keep it between runs
_DISTRIBUTIONS: dict[str, Collection[str]] = {
    "PIL": ["pillow"],
    "cv2": ["opencv-contrib-python-headless"],
    "numba": ["numba", "llvmlite"],
    "skimage": ["scikit-image"],
    "sklearn": ["scikit-learn"],
    "tifffile": ["tifffile", "imagecodecs"],
    # These carry values about, and change none.
    **dict.fromkeys(("filelock", "h5py", "huggingface_hub", "joblib", "platformdirs", "pydantic"), ()),
    **dict.fromkeys(("charset_normalizer", "threadpoolctl", "tqdm", "yaml"), ()),
}


def digest(content: bytes) -> str:
    """The 32 hexadecimal digits by which a file's contents are known."""
    return hashlib.sha256(content).hexdigest()[:32]


def fingerprint(*parts: str) -> str:
    """16 hexadecimal digits."""
    return digest("\0".join(parts).encode(errors="surrogateescape"))[:16]


def code_key(module: str, without: Collection[str] = ()) -> tuple[str, set[str]]:
    """The hash of a module with all the source that it imports, and the names of the libraries that those import.

    Nothing is run, and comments and docstrings do not count. Modules and packages in `without` are left out.
    """
    found, libraries, waiting = {}, set(), [module]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in found or name in without or top in without or top in sys.stdlib_module_names:
            continue
        if top not in ("salbow", module.partition(".")[0]) and _is_library(top):
            libraries.add(top)
        elif path := source_of(name):
            source = path.read_bytes()
            if (known := f"{name} {digest(source)}") not in PARSED:
                PARSED[known] = _parsed(name, path, source)
            code, imports = PARSED[known]
            templates = sorted(path.parent.glob("templates/*")) if "jinja2" in imports else []
            found[name] = code + "".join(template.read_text("utf-8") for template in templates)
            waiting += imports
    return fingerprint(*(found[name] for name in sorted(found))), libraries


def source_of(module: str) -> Path | None:
    """A module's file, found without importing it or its parents."""
    top, *rest = module.split(".")
    if not (spec := importlib.util.find_spec(top)):
        return None
    places = [Path(folder, *rest) for folder in spec.submodule_search_locations or ()]
    files = [file for place in places for file in (place / "__init__.py", place.with_suffix(".py"))]
    files += [Path(spec.origin)] if spec.origin and not rest else []
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


@functools.cache
def versions(library: str) -> dict[str, str]:
    """Of the installed distributions that a top-level module stands for."""
    try:
        return {name: metadata.version(name) for name in _DISTRIBUTIONS.get(library, [library])}
    except metadata.PackageNotFoundError:  # then the slow way
        return {name: metadata.version(name) for name in metadata.packages_distributions().get(library, ())}


@functools.cache
def _is_library(top: str) -> bool:
    path = source_of(top)
    return not path or bool({"site-packages", "dist-packages"} & set(path.parts))


def _parsed(module: str, path: Path, source: bytes) -> tuple[str, list[str]]:
    """The hash of the code in a standard form, and all that might be modules that it imports."""
    tree, imports = ast.parse(source), list[str]()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    waiting: list[Any] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            imports += [base, *(f"{base}.{alias.name}" for alias in node.names)]
        elif getattr(getattr(node, "test", None), "id", "") != "TYPE_CHECKING":
            if hasattr(node, "body"):
                node.body = [s for s in node.body if not (type(s) is ast.Expr and type(s.value) is ast.Constant)]
            waiting += [n for f in ("body", "orelse", "handlers", "finalbody", "cases") for n in getattr(node, f, ())]
    if "." in package and "pkgutil" in imports:  # it picks one of its neighbours by name
        imports += [f"{package}.{file.stem}" for file in path.parent.glob("[!_]*.py")]
    return fingerprint(ast.unparse(tree)), imports
