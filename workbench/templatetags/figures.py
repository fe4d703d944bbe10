"""Template tags for tables and times."""

from typing import Any

from django import template
from django.utils.safestring import mark_safe

from eliteplm import wording
from eliteplm.tables import Table, to_html

register = template.Library()
register.filter("duration", wording.duration)


@register.inclusion_tag("workbench/_figure.html")
def figure(table: Table) -> dict[str, Any]:
    return {"table": table, "html": mark_safe(to_html(table))}  # to_html escapes every text


@register.filter
def shown(value: object) -> str:
    """A cell of an upload's preview."""
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return " | ".join(value)
    return str(value)


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}"
