import base64
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from contextlib import chdir
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from classroom import ROOT, run
from pypdf import PdfReader
from typer.testing import CliRunner

from lsq_grader.authoring.bank import SEED_FILE, Use, course_seed, load_bank
from lsq_grader.cli import app
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.units import read_units
from lsq_grader.release.materials import course_files
from lsq_grader.transfer.exam.drawing import plan_exam

SMALL = ["--pick", "loss_of_a_line,facts_about_the_line", "--versions", "2", "--variants", "3"]
# A figure, code, a choice, a matrix, and the smallest keys.
KINDS = ["projection_in_a_picture", "code_leaving_one_out", "facts_about_the_line"]
KINDS += ["entry_of_the_gradient", "limit_of_the_step"]
OWN_QUESTION = r"""
from lsq_grader.authoring.bank import in_bank
from lsq_grader.authoring.variants import Variant

@in_bank("Lecture 01: The closed form")
def awkward(rng):
    text = f"Is $a < {rng.randrange(9999)}$ & `len(y) * $x$` for <b and *c*?\n\n1. 5% \\$ of it"
    return Variant(text, ANSWER, [(7, "A * b * c costs $1 or $2 <b>.")], "By `x_1`.")
"""


def course_in(root):
    shutil.copytree(ROOT / "lsq_reference", root / "lsq_reference")
    shutil.copy(ROOT / "nbgrader_config.py", root)
    (root / SEED_FILE).parent.mkdir()
    (root / SEED_FILE).write_text("0123456789abcdef" * 2)
    return root


@pytest.fixture
def root(tmp_path):
    return course_in(tmp_path)


def exam(root, *arguments):
    with chdir(root):
        return CliRunner().invoke(app, ["exam", *arguments], catch_exceptions=False).output


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".zip"}


def soup(html):
    return BeautifulSoup(html, "html.parser")


@pytest.fixture(scope="module")
def final(tmp_path_factory):
    """Its folder, and by name the variants of each question, drawn apart from the command."""
    root = course_in(tmp_path_factory.mktemp("course"))
    exam(root, "final", "--pick", ",".join(KINDS))
    course = Course.open(root)
    bank = {each.name: each for each in load_bank(course)}
    seed = f"{course_seed(course)} final"
    names = sorted(KINDS, key=lambda name: bank[name].unit)
    return root / "exams/final", {name: bank[name].draw(Use.EXAM, 30, seed) for name in names}


def moodle_pools(folder):
    pools = {}
    for question in ElementTree.parse(folder / "moodle.xml").getroot():
        if question.get("type") == "category":
            pool = pools[question.findtext("category/text")] = []
        else:
            pool.append(question)
    return pools


def moodle_marks(question, number):
    """As Moodle does: by the first answer that is near enough."""
    for answer in question.findall("answer"):
        if abs(float(answer.findtext("text")) - number) <= float(answer.findtext("tolerance")):
            return answer.get("fraction"), soup(answer.findtext("feedback/text", "")).text
    return "0", ""


def canvas_groups(folder):
    with zipfile.ZipFile(folder / "canvas-qti.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    (quiz,) = (content for name, content in files.items() if "/text2qti_assessment" in name)
    return ElementTree.fromstring(quiz).findall(".//{*}section/{*}section"), files


def test_moodle_has_a_pool_for_each_question_and_names_the_mistakes(final):
    folder, variants = final
    pools = moodle_pools(folder)
    assert list(pools) == [f"$course$/top/final/Q0{n} {q}" for n, q in enumerate(variants, 1)]
    for pool, drawn in zip(pools.values(), variants.values(), strict=True):
        for question, variant in zip(pool, drawn, strict=True):
            text = soup(question.findtext("questiontext/text"))
            assert re.findall(r"\\\((.+?)\\\)", text.text) == variant.text.split("$")[1::2]
            if variant.figure:
                file = question.find("questiontext/file")
                assert text.img["src"] == f"@@PLUGINFILE@@/{file.get('name')}"
                assert base64.b64decode(file.text) == variant.figure.png()
            if variant.options:
                right = [each.get("fraction") == "100" for each in question.findall("answer")]
                assert right == [letter == variant.answer for letter in variant.lettered]
                assert len(question.findall("answer/feedback")) == len(variant.mistakes)
                continue
            assert moodle_marks(question, variant.answer * 1.009)[0] == "100"
            assert moodle_marks(question, variant.answer * 1.011)[0] == "0"
            for value, message in variant.mistakes:
                assert moodle_marks(question, value) == ("0", message.replace("`", ""))


def test_canvas_draws_one_of_each_group_and_accepts_only_the_key(final):
    folder, variants = final
    groups, files = canvas_groups(folder)
    items = [item for group in groups for item in group.findall("{*}item")]
    assert [group.findtext(".//{*}selection_number") for group in groups] == ["1"] * len(KINDS)
    assert len({item.get("ident") for item in items}) == 30 * len(KINDS)
    assert any(b"<hide_results>always" in content for content in files.values())
    for item, variant in zip(items, sum(variants.values(), []), strict=True):
        text = soup(item.findtext("{*}presentation/{*}material/{*}mattext"))
        # Canvas reads a formula from its picture's address.
        addresses = [image["src"].partition("?")[0] for image in text.select(".equation_image")]
        formulas = [unquote(address.removeprefix("/equation_images/")) for address in addresses]
        assert formulas == variant.text.split("$")[1::2]
        if variant.figure:
            figure = text.find("img", alt=variant.figure.description)
            name = unquote(figure["src"]).removeprefix("$IMS-CC-FILEBASE$/")
            assert files[name] == variant.figure.png() and name in files["imsmanifest.xml"].decode()
        (right,) = item.findall(".//{*}respcondition[@continue='No']")
        if variant.options:
            ids = [each.get("ident") for each in item.findall(".//{*}response_label")]
            assert "abcd"[ids.index(right.findtext(".//{*}varequal"))] == variant.answer
            continue
        low, high = (float(right.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte"))
        assert all(low <= variant.answer * share <= high for share in (0.9901, 1, 1.0099))
        assert not any(low <= value <= high for value, _ in variant.mistakes)


def test_each_paper_has_its_own_numbers_and_its_own_key(final):
    folder, variants = final
    for index, version in enumerate("ABCD"):
        paper, key = (
            soup((folder / f"{kind}-{version}.html").read_text("utf-8"))
            for kind in ("paper", "key")
        )
        assert key.h1.text == f"Key to {paper.h1.text}"
        assert not key.select(".failed") and not paper.select(".solution, .mistakes, table")
        cells = [each.text.strip("()").replace("−", "-") for each in key.select(".answers strong")]
        for section, cell, drawn in zip(paper("section"), cells, variants.values(), strict=True):
            variant = drawn[index]
            asked = " ".join([variant.text, *variant.options]).split("$")[1::2]
            assert [each["title"] for each in section.select(".math")] == asked
            assert (cell if variant.options else float(cell)) == pytest.approx(variant.answer)


def test_every_printed_page_says_which_paper_it_is(final, browser, tmp_path):
    page = browser.new_page()
    page.goto((final[0] / "paper-B.html").as_uri())
    page.pdf(path=tmp_path / "paper.pdf")
    title = page.title()
    page.close()
    sheets = [
        sheet.extract_text().replace("ﬁ", "fi") for sheet in PdfReader(tmp_path / "paper.pdf").pages
    ]
    assert len(sheets) > 1 and all(title in sheet for sheet in sheets)


def test_an_instructors_own_text_stays_text(root):
    module = root / "lsq_reference/questions/mine.py"
    module.write_text(OWN_QUESTION.replace("ANSWER", "-0.00625"))
    exam(root, "own", "--pick", "awkward", "--versions", "1", "--variants", "1")
    ((question,),) = moodle_pools(root / "exams/own").values()
    text = soup(question.findtext("questiontext/text"))
    assert text.select_one("span.nolink > code").text == "len(y) * $x$"
    assert moodle_marks(question, 7) == ("0", "A * b * c costs $1 or $2 <b>.")
    (group,), _ = canvas_groups(root / "exams/own")
    shown = soup("".join(each.text for each in group.findall(".//{*}mattext")))
    assert shown.img["data-equation-content"].startswith("a < ") and len(shown("img")) == 1
    for words in ("len(y) * $x$ for <b and c?", "5% $ of it", "A * b * c costs $1 or $2 <b>."):
        assert words in shown.text

    module.write_text(OWN_QUESTION.replace("ANSWER", "1e-7"))
    with pytest.raises(CourseError, match="Canvas cannot take .* 0.0001"):
        exam(root, "tiny", "--pick", "awkward")
    assert not (root / "exams/tiny").exists()


def test_questions_spread_over_the_units_and_include_those_named():
    bank = load_bank(Course.open(ROOT))
    chosen = plan_exam(bank, [1, 2, 4], ["rank_of_a_design"] * 2, 12).questions("seed")
    assert Counter(each.unit for each in chosen) == {1: 4, 2: 4, 4: 4}
    assert len(set(chosen)) == 12 and "rank_of_a_design" in [each.name for each in chosen]
    assert 5 <= sum(each.exam_only for each in chosen) <= 7
    assert chosen != plan_exam(bank, [1, 2, 4], ["rank_of_a_design"], 12).questions("other")
    assert plan_exam(bank, [1, 2], [], None).count == 4


def test_the_same_command_gives_the_same_exam_and_more_versions_only_add(root, tmp_path_factory):
    exam(root, "midterm", *SMALL)
    first = contents(root / "exams/midterm")
    twin = course_in(tmp_path_factory.mktemp("twin"))
    run(twin, "lsq", "exam", "midterm", *SMALL)
    assert contents(twin / "exams/midterm") == first
    exam(root, "midterm", *SMALL, "--versions", "3")
    more = contents(root / "exams/midterm")
    assert more.items() > first.items() and "key-C.html" in more
    exam(root, "resit", *SMALL)
    titles = [
        soup(each["paper-A.html"]).h1.text for each in (first, contents(root / "exams/resit"))
    ]
    assert titles[0][-8:] != titles[1][-8:]


@pytest.mark.parametrize("change", ["options", "bank", "seed", "edited key"])
def test_a_key_is_never_replaced_unasked(root, change):
    folder, options = root / "exams/midterm", SMALL
    exam(root, "midterm", *options)
    if change == "options":
        options = [*SMALL, "--questions", "3"]
    elif change == "bank":
        for module in root.glob("lsq_reference/questions/*.py"):
            module.write_text(module.read_text("utf-8").replace("Four samples", "4 rows"), "utf-8")
    elif change == "seed":
        shutil.rmtree(root / ".lsq-secret")
    else:
        (folder / "key-B.html").write_text("Accept 12 as well.")
    before = contents(folder)
    with pytest.raises(CourseError, match="may have been printed.*--replace"):
        exam(root, "midterm", *options)
    assert contents(folder) == before
    assert "exams/midterm.replaced-1" in exam(root, "midterm", *options, "--replace")
    assert contents(root / "exams/midterm.replaced-1") == before != contents(folder)


def test_a_clone_is_told_of_its_new_seed_and_exams_stay_in_their_folder(root):
    shutil.rmtree(root / ".lsq-secret")
    assert "gets a new one" in exam(root, "midterm", *SMALL)
    assert "seed" not in exam(root, "midterm", *SMALL)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)  # with no .gitignore of ours
    status = subprocess.check_output(["git", "status", "-s", "-uall"], cwd=root, text=True)
    assert "lsq_reference" in status and "exams/" not in status and "seed" not in status
    assert not [name for name in course_files(Course.open(root)) if name.startswith("exams/")]


def test_the_list_has_the_names_of_the_units_asked_for(root):
    lines = exam(root, "--list", "--units", "2").splitlines()
    assert len(lines) == 9 and sum("exams only" in line for line in lines) == 3
    assert any(line.startswith("rank_of_a_design") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the exam"),
        (["../source"], "Name the exam"),
        (["exams/midterm"], "Name the exam"),
        (["m", "--units", "1-2", "--questions", "19"], "1 to 18 questions, and not 19"),
        (["m", "--questions", "0"], "1 to 90 questions"),
        (["m", *SMALL, "--questions", "1"], "2 to 90 questions"),
        (["m", "--pick", "loss_of_line"], "Is it loss_of_a_line?"),
        (["m", "--units", "9-12"], "no unit 12"),
        (["m", "--units", "5-1"], "in the form"),
        (["m", "--units", ""], "in the form"),
        (["m", "--versions", "27"], "1 to 26"),
        (["m", "--variants", "100000"], "1 to 60"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(final, arguments, message):
    root = final[0].parents[1]
    with pytest.raises(CourseError, match=re.escape(message)) as refusal:
        exam(root, *arguments)
    assert "\n" not in str(refusal.value)
    assert [path.name for path in root.glob("exams/[!.]*")] == ["final"]


def test_units_are_read_as_people_write_them():
    assert read_units("1,2,4-6", range(1, 11)) == [1, 2, 4, 5, 6]
    assert read_units("05, 01 – 04, 2", [1, 2, 4, 5]) == [1, 2, 4, 5]
