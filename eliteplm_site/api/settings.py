"""Settings for Django REST Framework and its OpenAPI schema."""

import os

from eliteplm import __version__

_HERE = "eliteplm_site.api"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [f"{_HERE}.access.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": [f"{_HERE}.access.AsInTheAdmin"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser", "rest_framework.parsers.MultiPartParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": f"{_HERE}.conventions.AnyAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": f"{_HERE}.conventions.Pages",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": os.environ.get("ELITEPLM_API_RATE") or "600/minute"},
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": f"{_HERE}.conventions.handle_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ElitePLM",
    "DESCRIPTION": "Send a token as `Authorization: Bearer TOKEN`. Make one under **API tokens**, or with "
    "`eliteplm token create`.",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [f"{_HERE}.access.BearerToken", "rest_framework.authentication.SessionAuthentication"],
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAdminUser"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
    "POSTPROCESSING_HOOKS": [f"{_HERE}.conventions.describe_errors"],
}
