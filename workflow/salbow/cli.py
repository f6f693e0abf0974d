"""The `salbow` command. Each command imports its work when it runs, so that `--help` is instant."""

import gc
import io
import os
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from salbow.errors import SalbowError

app = typer.Typer(
    help="Turns labelled pictures into a classifier and an honest report.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Images = Annotated[Path, Argument(metavar="IMAGES", help="A folder with a folder for each class, or a table.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="The model.h5 that 'train' wrote.")]
Cores = Annotated[int | None, Option(min=1, help="How many cores to use.  [default: all]")]
PathColumn = Annotated[str | None, Option(help="The table's column of paths or ids.")]
LabelColumn = Annotated[str | None, Option(help="The table's column of labels.")]
LabelPattern = Annotated[str | None, Option(help="A regular expression that finds the label in a name.")]
Folder = Annotated[Path | None, Option("--images", help="The folder that the table's paths or ids are in.")]
Exclude = Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out files, such as '*_mask.png'.")]
Network = Annotated[Path | None, Option(metavar="FOLDER", help="The weights of the model's network, to work offline.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe.")]


@app.command()
def train(
    source: Images,
    out: Annotated[Path, Option(help="The folder for the model, the report and the artifacts.")],
    recipe: Annotated[
        str, Option(help="default, pretrained, fast, classic, a paper's recipe, or a YAML file.")
    ] = "default",
    changes: Changes = None,
    cores: Cores = None,
    profile: Annotated[str | None, Option(help="A Snakemake profile: 'slurm', or a folder.")] = None,
    folds: Annotated[int | None, Option(min=1, help="Score this many folds, in place of any split.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the classes and the split, and stop.")] = False,
    path_column: PathColumn = None,
    label_column: LabelColumn = None,
    group_column: Annotated[str | None, Option(help="The table's column that names each specimen.")] = None,
    group_pattern: Annotated[str | None, Option(help="A regular expression that finds it in a name.")] = None,
    label_pattern: LabelPattern = None,
    images: Folder = None,
    exclude: Exclude = None,
) -> None:
    """Train a classifier, and score it on pictures that it has not seen."""
    from salbow.commands.train import train
    from salbow.settings import assignments

    given: dict[str, Any] = {"images": str(source), "recipe": recipe, "set": assignments(changes or []), "folds": folds}
    given |= {"path_column": path_column, "label_column": label_column, "group_column": group_column}
    given |= {"label_pattern": label_pattern, "group_pattern": group_pattern, "exclude": exclude}
    given |= {"image_folder": images and str(images)}
    train({key: value for key, value in given.items() if value}, out, cores=cores, profile=profile, dry_run=dry_run)


@app.command()
def predict(
    model: ModelFile,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Pictures, and folders of them.")],
    cores: Cores = None,
    network: Network = None,
) -> None:
    """Label pictures, as CSV on standard output."""
    from salbow.commands.predict import predict

    predict(model, network, paths, cores)


@app.command()
def evaluate(
    model: ModelFile,
    source: Images,
    cores: Cores = None,
    network: Network = None,
    path_column: PathColumn = None,
    label_column: LabelColumn = None,
    label_pattern: LabelPattern = None,
    images: Folder = None,
    exclude: Exclude = None,
) -> None:
    """Score a model on labelled pictures, as JSON on standard output."""
    from salbow.commands.evaluate import evaluate

    reading = {
        "path_column": path_column,
        "label_column": label_column,
        "label_pattern": label_pattern,
        "images": images,
        "exclude": exclude or (),
    }
    evaluate(model, network, source, reading, cores)


@app.command()
def explain(
    model: ModelFile,
    image: Path,
    out: Annotated[Path, Option(help="The PNG file to write.")],
    cores: Cores = None,
    network: Network = None,
) -> None:
    """Draw which parts of a picture its label depends on, by hiding each in turn."""
    from salbow.commands.explain import explain

    explain(model, network, image, out, cores)


@app.command("filter")
def filter_pictures(
    paths: Annotated[list[Path], Argument(metavar="IMAGE...", help="Pictures, and folders of them.")],
    out: Annotated[Path, Option(help="The folder to write to.")],
    changes: Changes = None,
    cores: Cores = None,
) -> None:
    """Write each picture's saliency, its lambda, and its scales Tm and TM."""
    from salbow.commands.filter import filter_pictures

    filter_pictures(paths, out, changes or [], cores)


@app.command()
def prune(
    folder: Annotated[Path, Argument(help="The --out of 'train', or Snakemake's results folder.")] = Path("results"),
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show them.")] = False,
) -> None:
    """Show, and then remove, the artifacts that no current run uses."""
    from salbow.commands.prune import prune

    prune(folder, lambda: not dry_run and (yes or typer.confirm("Remove them?")))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores go to pictures; idle BLAS threads spin
    if isinstance(sys.stdout, io.TextIOWrapper):  # labels and file names go out as they came in, in any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    try:
        app()
    except (SalbowError, OSError) as error:
        sys.exit(f"Error: {error}")
    except (BrokenExecutor, MemoryError):
        sys.exit("Error: A process was killed, or ran out of memory, so the output is incomplete. Try fewer --cores.")
    finally:
        gc.freeze()  # or the interpreter sweeps them all on its way out
