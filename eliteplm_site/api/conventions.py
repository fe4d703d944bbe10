"""What all of the API shares: one shape for errors, pages, and strict input."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.db.models import ProtectedError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response

from eliteplm.errors import InputError


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class AnyAccept(DefaultContentNegotiation):
    """A download has the type that its query asks for, and all else is JSON, whatever the Accept header says."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except exceptions.NotAcceptable:
            return renderers[0], renderers[0].media_type


class Input(serializers.Serializer[Any]):
    """Refuses a key that it does not know, since a misspelt one would otherwise be ignored."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            for key in data:
                if key not in self.fields:
                    escaped = ascii(key)[1:-1]
                    raise exceptions.ValidationError({escaped: ["There is no such field."]})
        return super().to_internal_value(data)

    @classmethod
    def of(cls, data: Any) -> dict[str, Any]:
        given = cls(data=data)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


def error_body(code: str, message: str, fields: Any = None) -> dict[str, Any]:
    encodable = message.encode(errors="replace").decode()
    return {"error": {"code": code, "message": encodable, "fields": fields or {}}}


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # it reads the settings that name this function

    if isinstance(error, InputError):
        return Response(error_body("invalid", str(error)), 400)
    if isinstance(error, SuspiciousOperation | RecursionError):
        return Response(error_body("invalid", "The request is too large or deep."), 400)
    if isinstance(error, ProtectedError):
        return Response(error_body("in_use", "A study, an evaluation or a fine-tuned model depends on it."), 409)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        response.data = _invalid_fields(error)
    else:
        detail = response.data["detail"]
        code = getattr(detail, "code", None) or "not_found"
        response.data = error_body(code, str(detail))
    return response


def _invalid_fields(error: exceptions.ValidationError) -> dict[str, Any]:
    """The message names the first fault, and `fields` holds them all."""
    fields = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
    name, problems = next(iter(fields.items()))
    problem = problems[0] if isinstance(problems, list) else "not valid."
    return error_body("invalid", f"{name}: {problem}", fields)


@csrf_exempt
def no_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse(
        error_body("not_found", "There is no such route. They start with /api/v1/ and end with a slash."), status=404
    )


def describe_errors(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """Add the one error shape to the OpenAPI schema."""
    parts = {"code": {"type": "string"}, "message": {"type": "string"}, "fields": {"type": "object"}}
    error = {"type": "object", "properties": parts, "required": list(parts)}
    result["components"]["schemas"]["Error"] = {"type": "object", "properties": {"error": error}, "required": ["error"]}
    reply = {
        "description": "Refused.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = reply
    return result
