"""Filling a template. Users' text is escaped, and Plotly is in the page."""

from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from covey.output import write_whole


def write_page(template: str, folder: Path, **values: Any) -> Path:
    """Write `report.html` in `folder`, and return its path."""
    templates = jinja2.Environment(loader=jinja2.PackageLoader("covey.report"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    path = folder / "report.html"
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(path, templates.get_template(template).render(plotly=get_plotlyjs(), **values))
    return path
