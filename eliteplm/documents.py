"""Files with a fixed structure, checked by pydantic and refused with one plain message."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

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


def validate(kind: type[AnyDocument], content: object, file: InputFile) -> AnyDocument:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = (
            "there is no such key" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        )
        raise file.error(f"{cause[0].lower()}{cause[1:].rstrip('.')}.", ".".join(map(str, first["loc"]))) from error
