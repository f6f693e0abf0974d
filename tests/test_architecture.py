import ast
import sys

from running import ROOT, run

# A part imports only the parts before it.
ORDER = [
    *("errors", "defaults", "links", "files", "fingerprints", "cores", "spreadsheet", "hdf5", "tables", "simd", "jit"),
    *(
        "pictures",
        "weights",
        "relay",
        "vision",
        "learning",
        "datasets",
        "settings",
        "descriptors",
        "recipe",
        "experiment",
    ),
    *("features", "model", "prediction", "explanation", "report", "configuration", "pipeline", "classifier"),
    *("commands", "cli", "__init__"),
]


def test_imports_point_one_way():
    package = ROOT / "workflow/salbow"
    for path in package.rglob("*.py"):
        part = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("salbow"):
                for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert ORDER.index(name) <= ORDER.index(part), f"{path} imports {name}"


def test_help_imports_nothing_heavy():
    code = "import sys, salbow.cli; print(*{'numpy', 'pydantic', 'rich', 'snakemake'} & set(sys.modules))"
    assert run([sys.executable, "-c", code]).stdout.strip() == ""
