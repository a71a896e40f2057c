"""Small rosters and downloads, as each system writes them."""

import io
import zipfile
from pathlib import Path

from rich.console import Console

from lsq_grader.core.course import Course

LAB = "lab01_lines"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (70112),Lab 2 (70113),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.50,10.00,(read only)
"Één, Simulated",4821,00731901,sim1,Section 01,,,
"02, Simulated",4822,00731902,sim2,Section 01,,,
"03, Simulated",4823,00731903,sim3,Section 01,17.50,,87.50
"Student, Test",4999,,9f2c41d7,Section 01,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 581,Simulated Één,Sim1@example.edu,Submitted,,100.00,Yes,\
"Friday, 22 January 2027, 4:41 PM",-,
Participant 582,Simulated 02,sim2@example.edu,Submitted,,100.00,Yes,\
"Saturday, 23 January 2027, 6:00 PM",-,- see me
Participant 583,Simulated 03,sim3@example.edu,No submission,,100.00,Yes,-,-,
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;E-Mail-Adresse;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);\
Zuletzt geändert (Bewertung)
Teilnehmer/in581;Simulated Één;sim1@example.edu;;20,50;Dienstag, 2. März 2027, 21:41;-
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Lab 1 Points Grade <Numeric MaxPoints:20 Weight:10>,\
End-of-Line Indicator
#00701,#sim1,Één,Simulated,,#
#00712,#sim2,02,Simulated,,#
#00713,#sim3,03,Simulated,17.50,#
"""
BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Availability,Total [Total Pts: up to 20 Score] |660100,\
Lab 1 [Total Pts: 20 Score] |660123
Één,Simulated,sim1,00701,Yes,,Needs Grading
02,Simulated,sim_2,00702,Yes,,Exempt
03,Simulated,sim3,00703,Yes,17.50000,17.50000
"""
PLAIN = """\
id,name,email
00701,"Één, Simulated",sim1@example.edu
00702,Simulated 02,sim2@example.edu
00703,Simulated 03,sim3@example.edu
"""


def zipped(files: dict, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def files_in(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def empty_course(root: Path, *settings: str) -> Course:
    """Enough of a course to collect into. Calling it again changes only the settings."""
    for lab in (LAB, "lab02_planes"):
        write(root / "source" / lab / f"{lab}.ipynb", "{}")
    write(root / "nbgrader_config.py", "\n".join(["c = get_config()", *settings]))
    return Course.open(root)


def printed(print_report, report) -> str:
    console = Console(file=io.StringIO())
    print_report(report, console)
    return console.file.getvalue()
