"""A saved model, for a notebook."""

import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

import pandas as pd

from vopo.errors import InputError, listed
from vopo.explanation.reasons import FEW
from vopo.model.model import Model
from vopo.model.model_file import read_model
from vopo.model.new_samples import measure
from vopo.model.request import NewSamples, Request
from vopo.model.sources import CellSource
from vopo.project.grid import Grid

File = str | PathLike[str]
Input: TypeAlias = File | pd.DataFrame


class Options(TypedDict, total=False):
    baseline: File
    reference: File | Iterable[File]
    new_batch: bool
    batch: str
    workspace: File


def load_model(path: File) -> "SavedModel":
    """Open a model that a project saved, to predict new samples and see why.

    Opening it runs no code from the file, and needs nothing else from its project.

    Parameters
    ----------
    path
        A project's `results/analyses/NAME/model.vopo`, from this release or an earlier one.

    Returns
    -------
    SavedModel
        Its `predict` gives the table of `vopo predict`, and its `explain` the reasons. Print it to see what it takes.

    Raises
    ------
    InputError
        If the file is missing, damaged, or from a later release.

    Examples
    --------
    >>> import vopo
    >>> model = vopo.load_model("demo/results/analyses/response/model.vopo")  # doctest: +SKIP
    >>> model.predict("new/P41.fcs", "new/P42.fcs")["probability"]  # doctest: +SKIP
    >>> model.explain("new/P41.fcs")  # doctest: +SKIP

    References
    ----------
    Stanley et al. (2020). VoPo leverages cellular heterogeneity for predictive modeling of single-cell data.
    Nature Communications 11.
    """
    return SavedModel(Path(path).expanduser())


class SavedModel:
    """What `vopo.load_model` gives.

    Attributes
    ----------
    outcome : str
        The name of what is predicted.
    classes : list of str
        Empty for a quantity or a survival time. Of two, the second is the positive one.
    inputs : dict
        For each source, such as a tube or a table, the markers or columns that it needs.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._model = read_model(path)
        self.outcome = self._model.question.outcomes.name
        self.classes = list(self._model.question.outcomes.class_sizes())
        self.inputs = {
            label: source.recipe.markers if isinstance(source, CellSource) else source.table.headers
            for label, source in self._model.sources.items()
        }

    def __repr__(self) -> str:
        lines = [f"vopo model of {self.outcome}" + (f" ({', '.join(self.classes)})" if self.classes else "")]
        lines += [f"  {label}: {listed(names)}" for label, names in self.inputs.items()]
        if self._model.needs_sheet:
            lines.append(f"  It takes a sheet with the columns {', '.join(self._model.sheet_columns)}.")
        return "\n".join(lines)

    def predict(self, *inputs: Input | Iterable[File], **options: Unpack[Options]) -> pd.DataFrame:
        """Predict new samples. A warning names any that are left out, trained the model or lie outside its cohort.

        Parameters
        ----------
        *inputs
            As for `vopo predict`: files of cells, singly or in a list; or a table, as a file or as a DataFrame with a
            row per sample; or a sheet's file, and then any tables.
        baseline
            For a model of change that is given files: the subject's baseline.
        reference, new_batch, batch
            For a model with a batch correction, one of: the reference files of the new batch; True to align it by
            its own files, or by the sheet's references; the name of one of the model's own batches.
        workspace
            For a model of a gated population: the gates of these files. `{tube}` in it stands for each tube's name.

        Returns
        -------
        DataFrame
            Indexed by file or sample, with the columns of `vopo predict`: `probability` and `predicted`, or
            `prediction` or `risk`; then `outside_cohort`, `why` and others.

        Raises
        ------
        InputError
            It names the file and the remedy. An option is spelled as on the command line: `--new-batch`.
        """
        samples = self._measure(inputs, options)
        return samples.tabulate(self._model).set_index(samples.heading)

    def explain(
        self, *inputs: Input | Iterable[File], top: int | None = FEW, **options: Unpack[Options]
    ) -> pd.DataFrame:
        """Say why each sample gets its prediction.

        Parameters
        ----------
        *inputs, **options
            As for `predict`.
        top
            How many populations or variables to list for each sample. None lists all that play a part.

        Returns
        -------
        DataFrame
            A row for each of those, the largest `contribution` first, and one for all others. A sample's
            contributions and its `start` add up to its `prediction`.
        """
        check_explains(self._model, self._path)
        samples = self._measure(inputs, options)
        return self._model.explain(samples.rows, most=top).tabulate()

    def _measure(self, inputs: Iterable[Input | Iterable[File]], options: Options) -> NewSamples:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"There is no option {listed(unknown)}. The options are {listed(Options.__annotations__)}.")
        files = []
        grids = {}
        for number, given in enumerate(inputs, start=1):
            if isinstance(given, pd.Series) and not any(isinstance(each, str | PathLike) for each in given):
                given = given.to_frame().T
            if isinstance(given, pd.DataFrame):
                files.append(Path(f"DataFrame {number}"))
                grids[files[-1]] = _as_grid(given)
            else:
                files += _paths(given)
        if not files:
            raise InputError("There is nothing to predict from. Name files, a sheet or a table.")
        if files[0] in grids and isinstance(next(iter(self._model.sources.values())), CellSource):
            raise InputError(f"{self._path} reads and cleans cells itself. Give it the files, or a sheet's file.")
        request = Request(
            model=self._path,
            files=files,
            baseline=next(iter(_paths(options.get("baseline"))), None),
            reference=_paths(options.get("reference")),
            new_batch=options.get("new_batch", False),
            batch=options.get("batch"),
            workspace=next(iter(_paths(options.get("workspace"))), None),
            grids=grids,
        )
        samples = measure(self._model, request)
        for note in request.notes:
            warnings.warn(note, stacklevel=3)
        return samples


def check_explains(model: Model, path: Path) -> None:
    if not model.drivers:
        raise InputError(f"{path} is from vopo 0.1.0, and holds no populations to explain by. Run its project again.")


def _paths(given: File | Iterable[File] | None) -> list[Path]:
    paths = [] if given is None else [given] if isinstance(given, str | PathLike) else list(given)
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise TypeError("Give paths, singly or in a list, or each table as a DataFrame whose columns have names.")
    return [Path(path).expanduser() for path in paths]


def _as_grid(table: pd.DataFrame) -> Grid:
    """As if it were saved as CSV. So an index without a name names the samples only if no column does."""
    table = table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)
    cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    rows = [[str(cell).strip() for cell in row] for row in [list(table.columns), *cells]]
    return Grid(rows, list(range(1, len(rows) + 1)), [len(table.columns)] * len(rows), ",")
