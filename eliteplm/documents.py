"""Files with a fixed structure, checked by pydantic and refused with one plain message."""

import json
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eliteplm.errors import InputError
from eliteplm.names import MAX_LENGTH
from eliteplm.readers.files import InputFile

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(min_length=1, max_length=MAX_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


AnyDocument = TypeVar("AnyDocument", bound=Document)


def load_json(file: InputFile) -> Any:
    try:
        return json.loads(file.text)
    except json.JSONDecodeError as error:
        raise file.error(f"not valid JSON ({error.msg.lower()}).", f"line {error.lineno}") from error
    except RecursionError as error:
        raise file.error("the JSON is nested too deeply.") from error


def load_yaml(file: InputFile) -> Any:
    """Every value stays text until its field converts it: plain YAML would turn `no` into false and 007 into 7."""
    try:
        return yaml.load(file.text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise file.error(f"not valid YAML ({error.problem}).", place) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise file.error("not valid YAML.") from error


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return {
            key: value for key, value in super().construct_mapping(node, deep).items() if value not in ("null", "~")
        }


def validate(kind: type[AnyDocument], content: object, file: InputFile | None = None) -> AnyDocument:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = (
            "there is no such key" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        )
        cause = "this must be keys with values" if first["type"] == "model_type" else cause
        cause = f"{cause[0] if first['type'] == 'value_error' else cause[0].lower()}{cause[1:].rstrip('.')}."
        place = ".".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise (file.error(cause, place) if file else InputError(f"{place}{': ' if place else ''}{cause}")) from error
