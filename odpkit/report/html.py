"""Fills the report's template. Whatever came from a corpus is escaped, and the page runs no script."""

import logging
from os import PathLike

import jinja2

from classify import MEASURES, Evaluation, Findings, Plot, results_table
from crawler import check_output, marked_with, output_file

from . import charts, tables
from .verdict import Verdict, opening

log = logging.getLogger(__name__)

_is_report = marked_with(
    b'<meta name="generator" content="odpkit">',
    b"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n<title>",  # as version 0.1 began
)


def check_report_path(path: str | PathLike[str]) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier report."""
    check_output(path, _is_report)


def write_report(subject: Evaluation | Findings, path: str | PathLike[str], *, command: str = "") -> None:
    """Write one HTML file that loads nothing else. `command` is shown as the way to reproduce it."""
    if isinstance(subject, Evaluation):
        subject = Findings("evaluate", subject.corpus, [], [subject], [], subject.versions)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["plot"] = lambda exhibit: isinstance(exhibit, Plot)
    environment.globals.update(
        charts=charts, tables=tables, verdict_of=Verdict.of, results_table=results_table, measures=MEASURES
    )
    template = environment.get_template("report.html")
    page = template.render(findings=subject, opening=opening(subject.evaluations), command=command)
    with output_file(path, _is_report) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    log.info("Wrote %s.", path)
