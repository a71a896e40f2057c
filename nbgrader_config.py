"""The one configuration for both `lsq` and `nbgrader`."""

c = get_config()

c.CourseDirectory.course_id = "least-squares"

# The package that holds the exercise records, with one module per assignment.
c.Grader.exercises = "lsq_reference.exercises"

# Due dates. Without them, nothing is late.
# c.Deadlines.timezone = "Europe/London"
# c.Deadlines.due = {"lab01": "2027-01-22 17:00"}
# c.Deadlines.grace_minutes = 15
# c.Deadlines.percent_per_day = 10  # or by assignment: {"project": 5, "*": 10}
# Extensions, excusals and waivers go in decisions.csv, which git ignores.

# These lines make nbgrader's commands and Formgrader's buttons use the same engine as `lsq`.
c.GenerateAssignment.exporter_class = "lsq_grader.plugins.Release"
c.Autograde.exporter_class = "lsq_grader.plugins.Grade"
c.Autograde.pre_convert_hook = "lsq_grader.plugins.expect_every_notebook"
c.GenerateFeedback.exporter_class = "lsq_grader.plugins.Feedback"
c.ExchangeFactory.release_feedback = "lsq_grader.plugins.ReleaseFeedback"
c.ExportApp.plugin_class = "lsq_grader.plugins.Export"
# Otherwise nbgrader would skip a resubmission that has no timestamp, and keep outdated feedback.
c.Autograde.force = c.GenerateFeedback.force = True

# Otherwise a ? or a % in this folder's path could put the gradebook somewhere else.
if "?" in __file__ or "%" in __file__:
    from lsq_grader.settings import gradebook_url

    c.CourseDirectory.db_url = gradebook_url(__file__)
