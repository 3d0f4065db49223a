"""Run each notebook once under nbval with its hidden solutions, and test the numbers in its prose.

The cells around the exercises must print what is stored, so a solution cannot change them.
"""

import os
import tempfile
from pathlib import Path

import nbformat
import py
import pytest
from nbval.plugin import IPyNbFile
from prose import unsupported_numbers

from ccalearn.course import notebook

# A progress bar appears only on a slow machine, and would be an output that nbval cannot match.
os.environ["TQDM_DISABLE"] = "1"
# Tests work on small matrices, often side by side, where extra threads only get in the way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Many containers set this, and uv installs no bytecode. Each notebook's kernel would then compile
# pandas and matplotlib afresh, which nearly doubles the time that the tests take.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    """Collect the solved notebook in place of nbval's plain one, which is among the slow tests."""
    collectors = yield
    if file_path.suffix != ".ipynb" or not file_path.is_relative_to(parent.config.rootpath):
        return collectors
    for plain in collectors:
        plain.add_marker("slow")
    nodeid = f"{file_path.relative_to(parent.config.rootpath).as_posix()}[solved]"
    return [*collectors, SolvedNotebook.from_parent(parent, path=file_path, nodeid=nodeid)]


class SolvedNotebook(IPyNbFile):
    @property
    def fspath(self):
        """nbval reads this file, and runs its kernel beside it."""
        return py.path.local(self.solved_path)

    def collect(self):
        folder = tempfile.TemporaryDirectory()
        self.config.add_cleanup(folder.cleanup)
        self.solved_path = Path(folder.name) / self.path.name
        solved = notebook.solved(notebook.read(self.path))
        names = [exercise.name for exercise in notebook.exercises(solved)]
        verdict = (
            "from ccalearn.course.checking import LATEST\n"
            f"assert all(LATEST[name].status == 'correct' for name in {names}), LATEST"
        )
        solved.cells.append(nbformat.v4.new_code_cell(verdict))
        nbformat.write(solved, self.solved_path)
        cells = list(super().collect())
        yield from cells
        yield ProseNumbers.from_parent(self, name="numbers in the prose", cells=cells)


class ProseNumbers(pytest.Item):
    def __init__(self, *, cells, **kwargs):
        super().__init__(**kwargs)
        self.cells = cells

    def runtest(self):
        for item in self.cells:
            item.cell.outputs = item.test_outputs or []
        if missing := unsupported_numbers(self.parent.nb.cells):
            pytest.fail("No nearby output supports:\n" + "\n".join(missing), pytrace=False)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}: {self.name}"
