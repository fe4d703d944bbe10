"""Fields that the forms of a design share."""

import json
from typing import Any

from django import forms

from eliteplm.documents import load_yaml
from eliteplm.errors import InputError
from eliteplm.readers import InputFile


class Prose(forms.CharField):
    def __init__(self, rows: int = 2, **options: Any) -> None:
        super().__init__(**{"required": False, "widget": forms.Textarea({"rows": rows, "dir": "auto"}), **options})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(Prose):
    """A list, with one entry on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Whole(forms.IntegerField):
    """Empty means 0."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, initial=0, min_value=0, **options)

    def clean(self, value: Any) -> int:
        return super().clean(value) or 0


class AsInTheFile(Prose):
    """A key that only some kinds of question have, typed as in a design file. Empty means its default."""

    @staticmethod
    def as_text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)  # which is YAML too

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return load_yaml(InputFile(str(self.label), text.encode())) if text else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
