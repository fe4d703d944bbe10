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
    page_size, page_size_query_param, max_page_size = 100, "page_size", 1000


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
        if isinstance(data, Mapping) and (strays := [key for key in data if key not in self.fields]):
            raise exceptions.ValidationError({ascii(strays[0])[1:-1]: ["There is no such field."]})
        return super().to_internal_value(data)

    @classmethod
    def of(cls, data: Any) -> dict[str, Any]:
        given = cls(data=data)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


def error_body(code: str, message: str, fields: Any = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message.encode(errors="replace").decode(), "fields": fields or {}}}


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # it reads the settings that name this function

    if isinstance(error, InputError | SuspiciousOperation | RecursionError):
        return Response(
            error_body("invalid", str(error) if isinstance(error, InputError) else "The request is too large or deep."),
            400,
        )
    if isinstance(error, ProtectedError):
        return Response(error_body("in_use", "A study, an evaluation or a fine-tuned model depends on it."), 409)
    if (response := exception_handler(error, context)) is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
        name, problems = next(iter(fields.items()))
        response.data = error_body(
            "invalid", f"{name}: {problems[0] if isinstance(problems, list) else 'not valid.'}", fields
        )
    else:
        response.data = error_body(
            getattr(response.data["detail"], "code", None) or "not_found", str(response.data["detail"])
        )
    return response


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
