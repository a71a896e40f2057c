"""Fill in the HTML templates. Everything is escaped unless a template says otherwise."""

from typing import Any

import jinja2

from lsq_grader.core.values import write_points
from lsq_grader.reports.feedback.verdict import failures, headline, notes, tone
from lsq_grader.reports.html.images import output_image
from lsq_grader.reports.html.markup import CODE_CSS, comment_html, line_html, message_html

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("lsq_grader.reports.html"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["points"] = write_points
TEMPLATES.filters.update(
    comment=comment_html, line=line_html, message=message_html, image=output_image
)
TEMPLATES.filters.update(tone=tone, headline=headline, notes=notes, failures=failures)
TEMPLATES.globals["code_css"] = CODE_CSS


def with_templates_of(package: str) -> jinja2.Environment:
    loaders: list[Any] = [jinja2.PackageLoader(package), TEMPLATES.loader]
    return TEMPLATES.overlay(loader=jinja2.ChoiceLoader(loaders))


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
