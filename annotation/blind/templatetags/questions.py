"""One question's markup. A blank one is the same for every item, and is most of a screen, so it is kept."""

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.blind.forms import Field

register = template.Library()
_MOST_KEPT = 4096
_blank: dict[object, SafeString] = {}


@register.simple_tag
def question(field: Field, letter: str = "") -> SafeString:
    context = {"field": field, "letter": letter}
    if field.given or field.error:
        return render_to_string("blind/_question.html", context)
    key = (field.criterion.question, field.name, letter, len(field.about))
    if (markup := _blank.get(key)) is None:
        if len(_blank) >= _MOST_KEPT:
            _blank.clear()
        markup = _blank[key] = render_to_string("blind/_question.html", context)
    return markup
