"""The researcher's Markdown, without HTML or images."""

from functools import lru_cache

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()
_parser = MarkdownIt("js-default").disable("image")


@register.filter
@lru_cache(maxsize=256)
def markdown(text: str) -> SafeString:
    tokens = _parser.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h2" if token.tag in ("h1", "h2") else "h3"  # each page has an h1 of its own
        for part in (token, *(token.children or ())):
            part.attrs.pop("style", None)  # the content security policy forbids it
            if part.type == "link_open":
                part.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return mark_safe(str(_parser.renderer.render(tokens, _parser.options, {})))
