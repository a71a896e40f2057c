"""The kinds of slip that the self-check can name, and the words for each."""

from dataclasses import dataclass
from enum import Enum


class Slip(Enum):
    """Each value is the message. It says where to look, and leaves the repair to the student."""

    KNOWN = "{subject}"  # one of the exercise's own common mistakes

    # Seen in the results
    SWAPPED = "The results are right, but in the wrong order."
    TRANSPOSED = "The values are right, but rows and columns have changed places."
    RESHAPED = "The values are right, but their shape is not the one in the docstring."
    LABELS = "The values are right, but they do not come in a table with the labels asked for."
    REVERSED = "The values are right, but they run backwards."
    REORDERED = "The values are right, but they are not in the right places."
    NO_FIRST = "The first {subject} is missing. The rest is right."
    NO_LAST = "The last {subject} is missing. Where does your loop or slice end?"
    ONE_EXTRA = "There is one {subject} too many. The rest is right."
    SHIFTED = "Each {subject} holds what belongs in its neighbour: the result is one step off."
    LAST_ONLY = "This is only the last row. All of them are asked for."
    WHOLE_PATH = "The last row is right, and it is all that is asked for."
    CONTAINED = "The right values are in the result, but with others that were not asked for."
    NOT_SUMMED = "These are the separate terms. They have not been added up."
    SUMMED = "The entries have been added up into one number. Does a sum lack its axis?"
    NEGATED = "The sign is reversed."
    SCALED = "The result is {subject} times what it should be. Compare your factors with the lab's."
    OFFSET = "The result is off by a constant. Is a term missing, or is there one too many?"
    UNSIGNED = "The sizes are right, but the signs are lost."
    SQUARED = "This is the square of the right result."
    ROOTED = "This is the square root of the right result."
    INVERTED = "This is one over the right result. Is a fraction upside down?"
    ROUNDED = "The result has been rounded, or stored as integers. Keep all its digits."
    WRONG_START = "The result has to begin with the start that was passed in."
    INACCURATE = (
        "The results are close, but not close enough. Does a loop stop too soon, "
        "or is a small constant added somewhere?"
    )
    ONE_WRONG = "Only the {subject} is wrong. What is special about it?"
    ONE_PART = "The {subject} result is right, so the slip is in the other one."
    IN_ONE_PART = "Only one of the two results is wrong. {subject}"
    AN_INPUT = "This is one of the inputs, as it came in. Is the work stored, and is it returned?"
    CHANGES_INPUT = "It changes an array that it was given."
    NO_RETURN = "It ends without returning a result. Printing one is not enough."

    # Seen by trying other inputs
    CONVENTION = (
        "It acts as if {subject}. Books and libraries differ in such factors, "
        "so compare your formula with this lab's."
    )
    INTEGER_INPUT = (
        "It is right for floats, but not for integers. An array made from integers holds "
        "integers: it drops fractions, and overflows without a warning."
    )
    UNSTEADY = (
        "The same input gives different results. Does it use random numbers, "
        "or keep something from an earlier call?"
    )

    # Seen in the code
    HELPER = "It calls {subject}, which does not pass yet. Start there."
    HELPER_LIST = (
        "It needs an array from `{subject}`, which returns a list. "
        "Make `{subject}` return `np.array(..., dtype=float)`."
    )
    ENDLESS = "A loop does not end. Can its condition ever change, and is it ever met?"
    LEFTOVER_RAISE = "`raise NotImplementedError()` is still there, beside your code. Delete it."
    NOTEBOOK_VARIABLE = (
        "It uses `{subject}`, a variable of the notebook. "
        "A function has to work from its own arguments."
    )
    UNDEFINED = "`{subject}` has no value here. Check its spelling, and where it is set."
    RETURN_IN_LOOP = "A `return` inside the loop ends the function in the first round."
    SINGLE_PRECISION = (
        "`float32` keeps only about seven digits, and a calculation loses some of those. "
        "Compute in ordinary floats."
    )
    CARET = "In Python, `^` is not a power: it combines the bits of integers."
    DISCARDED = "A line computes something and does not store it, so the line has no effect."
    ARRAY_AS_CONDITION = (
        "A whole array is used as one condition. `if`, `and`, `or` and Python's own `max` "
        "and `min` do not work entry by entry."
    )
    ERROR_RETURNED = "The error is returned like a result, which is not the same as raising it."
    NOT_A_NUMBER = "A calculation divides by zero or overflows. Which input makes it do that?"
    MISFIT = "Arrays are combined whose shapes do not fit: {subject}."
    PAST_THE_END = "An index does not fit its array, which is not as large as expected: {subject}."
    NO_INVERSE = (
        "This needs a square matrix, with independent columns if it is to be inverted or solved "
        "with, and it gets another. {subject}"
    )
    IS_A_FUNCTION = "`{subject}` is a function. Call it to get its value at a point."
    UNUSED = "It never uses its argument `{subject}`."

    # Found by a small edit that makes the examples pass. Of several, the first is reported.
    INTEGER_ARRAY = "An array of integers receives floats, and drops their fractions."
    ENTRYWISE = "`{subject}` works entry by entry, and the formula means a matrix operation there."
    OUTER = (
        "A column times a row is a matrix, but this product is not: for one-dimensional arrays, "
        "`.T` does nothing, `@` gives a number and `*` a vector."
    )
    MASK = "Numbers are used to select rows, where True and False are meant."
    AXIS = "An operation runs along the wrong axis, or over the whole array."
    DIVISOR = "The divisors N and N - 1 are confused."
    SHARED_ARRAY = "An array is changed in place while another name or a list still refers to it."
    SURPLUS = "A step or a term is there that the formula does not have."
    SIGN = "A sign is wrong."
    BRACKETS = "The operations happen in the wrong order. Check what the brackets enclose."
    CONDITION = "A condition does not test what it should."
    FUNCTION = "`{subject}` is not the right function there, or does not suit the other lines."
    OPTION = "A function's options do not suit this use. Read its help."
    VARIABLE = "`{subject}` stands where another value belongs."
    TRANSPOSE = "Rows and columns are confused. Write down the shape of each array."
    ORDER = "Two things have changed places."
    OPERATOR = "`{subject}` is not the operator that is needed there."
    INDEX = "An index, a slice or a count is off. Check where it starts and ends."
    PLACEMENT = "A line runs at the wrong moment. Check its indentation and its place in the loop."
    FACTOR = "A factor is missing, or there is one too many."
    INITIAL = "A variable starts from the wrong value."
    TOLERANCE = "A fixed tolerance does not suit data in other units. What is it relative to?"
    NUMBER = "The fixed number {subject} is wrong, too rough, or suits only some inputs."
    POWER = "A square or a square root is missing, or there is one too many."
    ABSOLUTE = "A number's size and its signed value are confused."
    SHAPE = "A value has another shape or type than the code expects. Print it and see."
    NOT_CALLED = "A function is named, but not called."
    MISSING = "A step of the formula is missing."


@dataclass(frozen=True)
class Finding:
    slip: Slip
    subject: str = ""
    lines: tuple[str, ...] = ()  # the student's own lines, any of which may hold the slip

    @property
    def message(self) -> str:
        return self.slip.value.format(subject=self.subject)
