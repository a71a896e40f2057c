"""The `lsq` program. A command only joins the other packages.

Exit status: 0 done, 1 done but something needs the instructor, 2 nothing done.
"""

import gc
import sys
from typing import Annotated

import typer

from lsq_grader.cli.exam import exam
from lsq_grader.cli.materials import demo, init, refresh, site
from lsq_grader.cli.release import release
from lsq_grader.cli.weekly import collect, export, grade, mark, status
from lsq_grader.core.errors import CourseError
from lsq_grader.core.machine import prepare_process

app = typer.Typer(
    help="Release, collect, grade and export the least squares course's assignments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
# In the order in which `lsq --help` lists them.
for command in (demo, init, release, collect, grade, mark, export, status, exam, site, refresh):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("lsq-course"))
        raise typer.Exit


def main() -> None:
    prepare_process()
    try:
        app()
    except CourseError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"{error}. Check that path, and run the command again.", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python spends most of a second looking for garbage as it exits
