"""Run a notebook of `course/` in a kernel, as an author would in Jupyter."""

import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.site.contents import make_static, read_notebook


def refresh_outputs(path: Path) -> None:
    """Save the outputs of a new run. If a cell fails, the file stays as it was."""
    notebook = read_notebook(path)
    run_notebook(notebook, path)
    make_static(notebook)
    write_atomically(path, nbformat.writes(notebook) + "\n")


def run_notebook(notebook: NotebookNode, path: Path) -> None:
    """Fill in the outputs of `notebook`, working in the folder of `path`."""
    started: list[int] = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",  # the kernel that a notebook names may exist only for its author
        startup_timeout=300,
        record_timing=False,
        coalesce_streams=True,
        on_cell_execute=lambda cell, cell_index: started.append(cell_index + 1),
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        with tempfile.TemporaryDirectory() as sockets:
            if os.name == "posix":  # private sockets, where the default is unencrypted ports
                client.config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/k"})
            # A back end that the author's shell names would show no figure in a notebook.
            client.execute(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    except CellExecutionError as error:
        cause = f"{error.ename}: {error.evalue}"
        raise CourseError(f"Cell {started[-1]} of {path} failed. {cause}") from error
    except DeadKernelError as error:
        raise CourseError(f"The kernel died while running {path}.") from error
