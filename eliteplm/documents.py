"""Files with a fixed structure, checked by pydantic and refused with one plain message."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeVar

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationError,
)
from pydantic_core import CoreSchema, ErrorDetails, PydanticKnownError, core_schema

from eliteplm.errors import InputError
from eliteplm.names import MAX_LENGTH

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(min_length=1, max_length=MAX_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class TextFile(Protocol):
    """What is needed of a reader's `InputFile`."""

    @property
    def text(self) -> str: ...

    def error(self, cause: str, place: str = "") -> InputError: ...


@dataclass(frozen=True, eq=False)
class OneOf:
    """`Annotated[str, OneOf(registry)]` is a `Literal` of its names, those that are registered later too."""

    names: Collection[str]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._check, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {"enum": list(self.names)}

    def _check(self, name: object) -> object:
        if isinstance(name, str) and name in self.names:
            return name
        *others, last = map(repr, self.names)
        raise PydanticKnownError("literal_error", {"expected": f"{', '.join(others)} or {last}"})


AnyDocument = TypeVar("AnyDocument", bound=Document)


def load_json(file: TextFile) -> Any:
    try:
        return json.loads(file.text)
    except json.JSONDecodeError as error:
        raise file.error(f"not valid JSON ({error.msg.lower()}).", f"line {error.lineno}") from error
    except RecursionError as error:
        raise file.error("the JSON is nested too deeply.") from error


def load_yaml(file: TextFile) -> Any:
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


def validate(kind: type[AnyDocument], content: object, file: TextFile | None = None) -> AnyDocument:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = _cause(first)
        place = ".".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        if file:
            raise file.error(cause, place) from error
        raise InputError(f"{place}: {cause}" if place else cause) from error


def _cause(error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        return "there is no such key."
    if error["type"] == "model_type":
        return "this must be keys with values."
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "value_error":
        return f"{message}."
    return f"{message[0].lower()}{message[1:]}."
