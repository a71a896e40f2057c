"""Fixed limits and names that both the grader and the student's process know."""

KEPT_DEFINITIONS = 5  # of one exercise's function
MAX_IMAGE_BYTES = 1_000_000
MAX_OUTPUTS = 200  # of one cell
PROCESS_REFUSED = "ProcessRefused"  # the name that such an error is reported under
# Whose code a cell holds. The file names of running code start with these.
WORK, GIVEN, TEST = "work-", "given-", "test-"
HURRIED_SHARE = 1 / 5  # of the time limit, for a cell that decides no points
