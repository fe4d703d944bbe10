"""Markup that is the same for every item of a study, and most of a screen, is rendered once.

Django's own `cache` tag hashes and pickles, which costs more than these fragments do.
"""

from typing import Any

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token

register = template.Library()
_MOST_KEPT = 1024


class _Kept(template.Node):
    def __init__(self, key: FilterExpression, body: NodeList) -> None:
        self.key = key
        self.nodelist = body
        self.kept: dict[object, str] = {}

    def render(self, context: Any) -> str:
        key = self.key.resolve(context)
        if not key:
            return self.nodelist.render(context)
        markup = self.kept.get(key)
        if markup is None:
            if len(self.kept) >= _MOST_KEPT:
                self.kept.clear()
            markup = self.nodelist.render(context)
            self.kept[key] = markup
        return markup


@register.tag
def kept(parser: Parser, token: Token) -> template.Node:
    """`{% kept KEY %}…{% endkept %}`. The key must decide all of the body. With an empty key, nothing is kept."""
    body = parser.parse(("endkept",))
    parser.delete_first_token()
    return _Kept(parser.compile_filter(token.split_contents()[1]), body)
