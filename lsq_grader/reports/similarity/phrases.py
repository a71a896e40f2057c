"""Cut code and prose into short overlapping phrases, which survive renaming and reformatting."""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lsq_grader.core.text import printable
from lsq_grader.reports.similarity.work import AnswerText, Work

Phrases = frozenset[str]
ByTitle = dict[str, list[Phrases]]  # for each answer, every student's phrases

COMMENTS = "comments in the code"
HABIT = 1.5  # a phrase is a habit if those who use it do so in this many answers, on average
TOKENS_IN_A_PHRASE = 5
WORDS_IN_A_PHRASE = 3
LONGEST_TEXT = 20_000  # characters of one answer

# Python's own tokenizer gives up on broken code, and would take most of the time.
_TOKEN = re.compile(
    r"""\#.* | "{3}[\s\S]*?"{3} | '{3}[\s\S]*?'{3} | ".*?" | '.*?' | \.?\w+\(? | \n | \S""",
    re.VERBOSE,
)
_WORD = re.compile(r"\w+")
_PLAIN_WORDS = re.compile(r"\b[^\W\d_]++(?:(?:['’-]|[,.;:]?\s++)[^\W\d_]++){3,}")


def own_phrases(works: Sequence[Work], given: Iterable[AnswerText]) -> tuple[ByTitle, ByTitle]:
    """The class's code, and its prose, without what it was given. Comments count as one answer."""
    split = cache(_code_and_prose)
    given_code: set[str] = set()
    given_prose: set[str] = set()
    for cell in given:
        in_code, in_prose = split(cell.text, cell.is_code)
        given_code |= in_code
        given_prose |= in_prose

    code: ByTitle = defaultdict(lambda: [frozenset()] * len(works))
    prose: ByTitle = defaultdict(lambda: [frozenset()] * len(works))
    for student, work in enumerate(works):
        for title, answer in work.items():
            in_code, in_prose = split(answer.text, answer.is_code)
            if answer.is_code:
                code[title][student] = in_code - given_code
            prose[COMMENTS if answer.is_code else title][student] |= in_prose - given_prose
    return _without_habits(code), prose


def _without_habits(code: ByTitle) -> ByTitle:
    """Two students who start every function in the same way have one thing in common, not ten."""
    uses = Counter(phrase for answers in code.values() for each in answers for phrase in each)
    by_student = zip(*code.values(), strict=True)
    users = Counter(phrase for answers in by_student for phrase in frozenset().union(*answers))
    habits = {phrase for phrase, count in uses.items() if count >= HABIT * users[phrase]}
    return {title: [each - habits for each in answers] for title, answers in code.items()}


def _code_and_prose(text: str, is_code: bool) -> tuple[Phrases, Phrases]:
    return code_phrases(text) if is_code else (frozenset(), prose_phrases(text))


def prose_phrases(text: str) -> Phrases:
    words = _WORD.findall(text[:LONGEST_TEXT].casefold())
    return frozenset(_runs(words, WORDS_IN_A_PHRASE))


def code_phrases(source: str) -> tuple[Phrases, Phrases]:
    """Those of the code, with all variables alike; and those of its comments and messages."""
    code: set[str] = set()
    comments: set[str] = set()
    statement: list[str] = []
    open_brackets = 0
    for token in _TOKEN.findall(source[:LONGEST_TEXT] + "\n"):
        if token == "\n":
            if not open_brackets:
                code.update(_runs(statement, TOKENS_IN_A_PHRASE))
                statement = []
        elif _is_prose(token):
            comments |= prose_phrases(token)
        elif token[0] in "\"'":
            statement.append(token.strip("\"'").casefold())
        elif token.isidentifier() and not keyword.iskeyword(token):
            statement.append("_")
        else:
            statement.append(token)
            open_brackets = max(0, open_brackets + (token[-1] in "([{") - (token in ")]}"))
    return frozenset(code), frozenset(comments)


def exact_phrases(text: str, is_code: bool) -> tuple[Phrases, Phrases]:
    """Lines of code with their names, and runs of plain words, which no formula has."""
    text, lines = text[:LONGEST_TEXT], []
    if is_code:
        lines = re.sub(r"#.*|[^\S\n]", "", text).split("\n")
        text = "#".join(filter(_is_prose, _TOKEN.findall(text)))
    runs = [_WORD.findall(run) for run in _PLAIN_WORDS.findall(text.casefold())]
    return frozenset(filter(None, lines)), frozenset(each for run in runs for each in _runs(run, 4))


def compared_text(work: Work, title: str) -> str:
    """For a person to read. Docstrings are not among the comments, being mostly the handout's."""
    if title == COMMENTS:
        sources = (answer.text[:LONGEST_TEXT] for answer in work.values() if answer.is_code)
        tokens = (token for source in sources for token in _TOKEN.findall(source))
        text = "\n".join(each for each in tokens if _is_prose(each) and not each.startswith('"""'))
    else:
        text = work[title].text
    return printable(text[:LONGEST_TEXT].strip())


def _is_prose(token: str) -> bool:
    return token[0] == "#" or (token[0] in "\"'" and " " in token)


def _runs(items: Sequence[str], length: int) -> list[str]:
    """Fewer items than `length` make one run."""
    starts = range(max(len(items) - length + 1, 1) if items else 0)
    return [" ".join(items[start : start + length]) for start in starts]
