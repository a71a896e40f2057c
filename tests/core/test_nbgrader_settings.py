"""Each of nbgrader's settings, flags and tags that decides a grade is honoured, or is named."""

import copy
import importlib
import pkgutil

import nbgrader
import pytest
from classroom import (
    LAB,
    ORDINARY,
    cell,
    configure,
    feedback,
    grade,
    graded_cell,
    make_course,
    released,
    run,
    solved,
    submit,
    write_source,
    written,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from traitlets.config import Application, Configurable

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core import nbgrader_settings as tables
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.standings import standings
from lsq_grader.gradebook.structure import register_assignment
from lsq_grader.grading.engine import grader_digest
from lsq_grader.grading.score.stubs import is_stub

# No score depends on these. Most belong to commands that nbgrader carries out by itself.
NO_BEARING = {
    # Repair always restores missing cells, and sorts out copied and unlabelled ones.
    "CheckCellMetadata": "enabled",
    "ComputeChecksums": "enabled",
    "DeduplicateIds": "enabled",
    "LockCells": "enabled",
    "OverwriteCells": "add_missing_cells missing_cell_notification",
    # How nbgrader talks to a kernel, and whether it gives up on a whole notebook.
    "Execute": """
        allow_error_names error_on_timeout execute_retries interrupt_on_timeout iopub_timeout
        ipython_hist_file raise_on_iopub_timeout record_timing shell_timeout_interval
        shutdown_kernel startup_timeout store_widget_state""",
    # Which output is kept and shown.
    "ClearOutput": "enabled remove_metadata_fields",
    "GetGrades": "enabled display_data_priority",
    "LimitOutput": "enabled max_lines max_traceback",
    "GenerateFeedback": "preprocessors exporter_class pre_convert_hook post_convert_hook",
    # What one of nbgrader's commands works on, and how it writes.
    "BaseConverter": "force permissions",
    "CourseDirectory": """
        assignment_id notebook_id student_id groupshared include max_dir_size max_file_size
        solution_directory source_with_tests_directory""",
    "GenerateAssignment": "create_assignment no_database",
    "GenerateAssignmentApp": "source_with_tests",
    "GenerateSolution": """
        create_assignment preprocessors exporter_class pre_convert_hook post_convert_hook""",
    "GenerateSourceWithTests": "preprocessors exporter_class pre_convert_hook post_convert_hook",
    "SaveCells": "enabled",
    # Handing out and collecting.
    "Authenticator": "plugin_class",
    "Exchange": "assignment_dir cache path_includes_course root timestamp_format timezone",
    "ExchangeCollect": "before_duedate check_owner update",
    "ExchangeFactory": """
        collect exchange fetch_assignment fetch_feedback list release_assignment release_feedback
        submit""",
    "ExchangeFetchAssignment": "replace_missing_files",
    "ExchangeList": "cached inbound remove",
    "ExchangeReleaseAssignment": "force",
    "ExchangeSubmit": "add_random_string strict",
    "ExtractorPlugin": "force zip_ext",
    "FileNameCollectorPlugin": "named_regexp valid_ext",
    "ZipCollectApp": """
        archive_directory collect_directory_structure collector_plugin downloaded_directory
        extracted_directory extractor_plugin force strict""",
    # The other commands.
    "Application": "log_datefmt log_format log_level logging_config show_config show_config_json",
    "DbAssignmentAddApp": "duedate",
    "DbAssignmentRemoveApp": "force",
    "DbStudentAddApp": "email first_name last_name lms_user_id",
    "DbStudentRemoveApp": "force",
    "ExportApp": "plugin_class",
    "ExportPlugin": "assignment student to",
    "FormgradeExtension": "debug",
    "GenerateConfigApp": "filename",
    "JupyterApp": "answer_yes config_file config_file_name generate_config",
    "NbGrader": "logfile",
    "NbGraderAPI": "log_level timestamp_format timezone",
    "QuickStartApp": "autotest force",
    "UpdateApp": "validate",
    "Validator": """
        changed_warning failed_warning ignore_checksums indent invert passed_warning
        type_changed_warning validate_all width""",
}
TABLES = [tables.DECIDE_A_RESULT, tables.READ_EACH_TIME, tables.REFUSED, NO_BEARING]
CLASSIFIED = [setting for table in TABLES for setting in tables.listed(table)]


@pytest.fixture(scope="module")
def nbgraders_classes():
    classes = set()
    for module in pkgutil.walk_packages(nbgrader.__path__, "nbgrader."):
        if not {"tests", "docs", "alembic", "__main__"}.intersection(module.name.split(".")):
            found = vars(importlib.import_module(module.name)).values()
            classes |= {each for each in found if isinstance(each, type)}
    ours = [each for each in classes if each.__module__.startswith("nbgrader.")]
    return [each for each in ours if issubclass(each, Configurable)]


def unclassified(owner, names):
    bases = owner.section_names()
    return {name for name in names if not any((base, name) in CLASSIFIED for base in bases)}


def test_every_setting_is_classified_once(nbgraders_classes):
    # A setting of these two counts as one of each class that is derived from them.
    concrete = [
        each
        for each in nbgraders_classes
        if each.__name__ not in ("NbGraderPreprocessor", "BaseConverter")
    ]
    missing = {each: unclassified(each, each.class_trait_names(config=True)) for each in concrete}
    assert not {each.__name__: names for each, names in missing.items() if names}
    assert len(CLASSIFIED) == len(set(CLASSIFIED))
    traits = {
        (section, name)
        for each in nbgraders_classes
        for section in each.section_names()
        for name in each.class_trait_names(config=True)
    }
    assert not set(CLASSIFIED) - traits


def test_flags_and_options_only_set_classified_settings(nbgraders_classes):
    targets = set()
    for app in (each for each in nbgraders_classes if issubclass(each, Application)):
        for config, _ in app.flags.values():
            targets |= {(owner, name) for owner in config for name in config[owner]}
        targets |= {tuple(each.split(".")) for each in app.aliases.values()}
    assert ("Execute", "enabled") in targets
    assert targets - set(CLASSIFIED) == {("ExchangeList", "as_json")}  # which is not a setting


@pytest.fixture(scope="module")
def with_settings(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course")).root
    shipped = (root / "nbgrader_config.py").read_text()

    def with_settings(lines):
        (root / "nbgrader_config.py").write_text(shipped)
        return configure(root, lines)

    return with_settings


@pytest.mark.parametrize(
    "setting",
    [
        *(f"c.{owner}.{name} = 'other'" for owner, name in tables.listed(tables.REFUSED)),
        "c.ExecutePreprocessor.kernel_name = 'ir'",
        "c.BaseConverter.post_convert_hook = print",
        "c.Autograde.autograde_preprocessors.append('mine.Bonus')",
        "c.Autograde.Execute.timeout = 5",
        "c.AutogradeApp.exclude_overwriting = {}",
        "c.NbGrader.db_url = 'sqlite:///old.db'",
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(with_settings, setting):
    name = setting.partition(" ")[0].partition(".append")[0]
    with pytest.raises(CourseError, match=name):
        assert with_settings(setting).nbgrader


def test_a_refusal_stops_the_grading(tmp_path):
    course = make_course(tmp_path)
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    (tmp_path / "nbgrader_config.json").write_text('{"Execute": {"kernel_name": "ir"}}')
    with pytest.raises(CourseError, match="kernel_name"):
        grade(Course.open(tmp_path), ORDINARY)


def test_what_decides_a_score_decides_a_regrade(with_settings):
    def digest(lines):
        return grader_digest(Assignment(with_settings(lines), ORDINARY))

    deciding = [
        "",
        "c.Execute.enabled = False",
        "c.ExecutePreprocessor.timeout = 99",
        "c.Execute.skip_cells_with_tag = 'slow'",
        "c.IgnorePattern.pattern = 'a.b'",
        "c.IgnorePattern.pattern = 'c.b'",
        "c.ClearSolutions.code_stub = {'python': 'pass'}",
        f"c.Autograde.exclude_overwriting.update({{'{ORDINARY}': ['a.py']}})",
        "c.Limits.memory_mb = 999",
    ]
    assert len(set(map(digest, deciding))) == len(deciding)
    harmless = """
c.Execute.kernel_name = 'python3'
c.Execute.force_raise_errors = False
c.ClearSolutions.enabled = True
c.Autograde.exclude_overwriting = {'another': ['a.py']}
c.LimitOutput.max_lines = 5
c.Deadlines.percent_per_day = 5"""
    assert digest(harmless) == digest("")


def test_students_who_are_excluded_or_unknown(tmp_path):
    course = make_course(tmp_path, "c.CourseDirectory.student_id_exclude = 'teacher,tester'")
    for student in ("s1", "tester"):
        submit(course, student, solved(course, ORDINARY), ORDINARY)
    assert grade(course, ORDINARY).graded == ["s1"]
    submit(course, "s2", solved(course, ORDINARY), ORDINARY)
    with pytest.raises(CourseError, match="create_student is off.* lacks s2\\."):
        grade(configure(tmp_path, "c.Autograde.create_student = False"), ORDINARY)


def test_another_directory_structure(tmp_path):
    layout = "{assignment_id}/{nbgrader_step}/{student_id}"
    course = make_course(tmp_path, f"c.CourseDirectory.directory_structure = {layout!r}")
    (tmp_path / ORDINARY).mkdir()
    (tmp_path / "source" / ORDINARY).rename(tmp_path / ORDINARY / "source")
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    assert course.labs() == [ORDINARY]
    assert grade(course, ORDINARY).standings["s1"].score == 5


def answer(name, source):
    return graded_cell(new_code_cell, source, name, solution=True)


def check(name, source, points=1):
    return graded_cell(new_code_cell, source, name, grade=True, locked=True, points=points)


def skipped(each):
    each.metadata.tags = ["skip-execution"]
    return each


SQUARE = "def square(x):\n    return x * x"
HOMEWORK = [
    graded_cell(
        new_code_cell, "import logging\nimport numpy as np\ndata = [3, 1]", "setup", locked=True
    ),
    skipped(graded_cell(new_code_cell, "data = None", "download", locked=True)),
    answer("square", f"### BEGIN SOLUTION\n{SQUARE}\n### END SOLUTION"),
    check("plot", "import matplotlib.pyplot as plt\nassert square(2) == 4\nplt.plot(data)"),
    check("text", "assert square(3) == 9\n'All tests passed'"),
    check("number", "0.5 * (square(1) == 1) + 0.5 * (square(2) == 4)"),
    check("truth", "square(0) == np.int64(0)"),
    check("logs", "logging.warning('Using the CPU')\nassert square(2) == 4"),
    skipped(check("slow", "assert False")),
    answer("first", "### BEGIN SOLUTION\nfirst = data[0]\n### END SOLUTION"),
    check("is_first", "assert first == 3"),
    new_markdown_cell("Say why a square is never negative.", id="ask"),
    written("why", 1),
]


def copy_below(notebook, original, anchor, source):
    duplicate = copy.deepcopy(cell(notebook, original))
    duplicate.update(source=source, id=f"copy-{len(notebook.cells)}")
    notebook.cells.insert(notebook.cells.index(cell(notebook, anchor)) + 1, duplicate)


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    settings = "c.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = 'Using the [CG]PU'"
    course = make_course(tmp_path_factory.mktemp("course"), settings)
    write_source(course.root, "hw", HOMEWORK)
    blank = released(course, "hw")
    work = {}

    def student(name, square=SQUARE):
        work[name] = copy.deepcopy(blank)
        cell(work[name], "square").source = square
        cell(work[name], "first").source = "first = data[0]"
        return work[name]

    student("right")
    student("false", "def square(x):\n    return 1")
    tagged = student("tags", "def square(x):\n    return x * x * x")
    for each in tagged.cells:
        each.metadata.tags = ["skip-execution"] if each.id == "plot" else []
    copy_below(student("experiment"), "square", "slow", "def square(x):\n    return -1")
    copy_below(student("in_a_test"), "is_first", "is_first", "data.clear()\nfirst += 1")
    copy_below(student("in_the_setup"), "setup", "is_first", "data.sort()")
    resets = student("resets", f"{SQUARE}\n")
    copy_below(resets, "setup", "slow", cell(resets, "setup").source)
    resets.cells.insert(resets.cells.index(cell(resets, "slow")) + 1, new_code_cell("data.sort()"))
    corrected = student("corrected")
    cell(corrected, "first").source = "first = 0"
    copy_below(corrected, "first", "is_first", "first = data[0]")
    commented = student("commented")
    cell(commented, "ask").source = "Say why a square\nis never negative."
    for each in (cell(commented, "setup"), cell(commented, "download")):
        each.source = "\n".join(f"# {line}" for line in each.source.split("\n"))

    for name, notebook in work.items():
        submit(course, name, notebook, "hw")
    return course, grade(course, "hw")


def lost(standing):
    marks = standing.marks["hw"]
    return {name: mark.points for name, mark in marks.items() if mark.points != 1 and name != "why"}


@pytest.mark.parametrize("student", ["right", "experiment", "in_a_test", "in_the_setup", "resets"])
def test_right_work_earns_everything(homework, student):
    standing = homework[1].standings[student]
    assert standing.has_score and lost(standing) == {}


def test_a_correction_below_the_test_goes_to_the_marker(homework):
    assert lost(homework[1].standings["corrected"]) == {"is_first": None}


def test_only_the_instructors_tag_skips_a_cell(homework):
    assert lost(homework[1].standings["tags"]) == {"plot": 0, "text": 0, "number": 0.5, "logs": 0}
    (notice,) = homework[1].notices
    assert notice.endswith("everybody gets their points: slow.")


def test_a_bare_false_is_a_fault_of_the_test(homework):
    assert "The test truth ended in a value" in homework[1].standings["false"].cause


def test_a_notebook_can_run_another_which_holds_no_solution_or_hidden_test(tmp_path):
    course = make_course(tmp_path)
    hidden = "### BEGIN HIDDEN TESTS\nassert factor != 4242.125\n### END HIDDEN TESTS"
    solution = "### BEGIN SOLUTION\nfactor = 3  # solution-secret\n### END SOLUTION"
    helper = [answer("factor", solution), check("has_factor", f"assert factor\n{hidden}")]
    runs_it = new_code_cell("print(open('helper.ipynb').read())\n%run helper.ipynb")
    write_source(tmp_path, "hw", helper, "helper")
    write_source(tmp_path, "hw", [runs_it, check("three", "assert factor == 3")])
    helper, main = (master.released for master in Assignment(course, "hw").masters)
    cell(helper, "factor").source = "factor = 1 + 2"
    submit(course, "both", helper, "hw", "helper.ipynb")
    for student in ("both", "without_helper"):
        submit(course, student, main, "hw")
    for (student, standing), score in zip(
        grade(course, "hw").standings.items(), [2, 0], strict=True
    ):
        page = feedback(course, student, "hw")
        assert standing.score == score
        assert "nbformat_minor" in page
        assert "4242" not in page and "secret" not in page


def test_commenting_out_or_rewrapping_our_cell_is_not_an_answer(homework):
    standing = homework[1].standings["commented"]
    assert (standing.status, standing.marks["hw"]["why"].points) == ("graded", 0)


@pytest.mark.parametrize("in_a_module", [False, True])
def test_a_source_without_solutions_is_graded_and_said_to_be_unverified(tmp_path, in_a_module):
    course = make_course(tmp_path, "c.Autograde.exclude_overwriting = {'hw': ['mine.py']}")
    stub = "def square(x):\n    pass"
    test = check("nine", "assert square(3) == 9")
    write_source(tmp_path, "hw", [answer("square", "from mine import square"), test])
    (course.source("hw") / "mine.py").write_text(stub)
    if not in_a_module:
        course = configure(tmp_path, "c.Autograde.exclude_overwriting = {}")
        write_source(tmp_path, "hw", [answer("square", stub), test])
    for student, code in {"right": SQUARE, "wrong": "square = abs"}.items():
        notebook = released(course, "hw")
        cell(notebook, "square").source = "from mine import square" if in_a_module else code
        submit(course, student, notebook, "hw")
        submit(course, student, code.encode(), "hw", "mine.py")
    done = grade(course, "hw")
    assert [each.score for each in done.standings.values()] == [1, 0]
    assert done.notices == ["source/ holds no solution to verify these tests of hw with: nine."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", True),
        ("answer = None", True),
        ("def f(x):\n    y = x + 1\n    raise NotImplementedError", True),
        ('import math\nclass A:\n    def f(self):\n        """Text."""\n        ...', True),
        ("total = 1  # TODO", True),
        ("answer = 42", False),
        ("import math", False),
        ("def __init__(self):\n    self.items = []", False),
        ("def f(x):\n    if x:\n        raise NotImplementedError\n    return x + 1", False),
    ],
)
def test_stubs_are_told_from_solutions(source, expected):
    assert is_stub(source) == expected


def test_no_execute_marks_the_saved_output(tmp_path):
    course = make_course(tmp_path)
    error = new_output("error", ename="AssertionError", evalue="", traceback=[])
    partial = new_output("execute_result", {"text/plain": "np.float64(1.5)"}, execution_count=2)
    saved = {"passed": ([], []), "failed": ([error], [partial]), "not_run": (None, [])}
    for student, outputs in saved.items():
        notebook = solved(course, ORDINARY, double="raise SystemError")
        cell(notebook, "mean").outputs = [new_output("stream", text="From my laptop")]
        for name, each in zip(["test_double", "test_mean"], outputs, strict=True):
            if each is not None:
                cell(notebook, name).update(outputs=each, execution_count=1)
        submit(course, student, notebook, ORDINARY)
    submit(course, "blank", released(course, ORDINARY), ORDINARY)
    register_assignment(Assignment(course, ORDINARY))
    assert "No code was run" in run(tmp_path, "nbgrader", "autograde", ORDINARY, "--no-execute")
    points = {
        student: [score.points for score in standing.result.scores[:2]]
        for student, standing in standings(course, ORDINARY).items()
    }
    assert points == {"passed": [2, 3], "failed": [0, 1.5], "not_run": [None, 3], "blank": [0, 0]}
    assert (
        "From my laptop" in (course.autograded(ORDINARY, "passed") / "ordinary.ipynb").read_text()
    )

    submit(course, "s1", solved(course))
    with pytest.raises(CourseError, match="--no-execute"):
        grade(configure(tmp_path, "c.Execute.enabled = False"), LAB)
