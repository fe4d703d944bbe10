from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path
from django.views import defaults

from eliteplm_site import accounts, health
from eliteplm_site.api.conventions import error_body
from workbench.upload_pages import review

urlpatterns = [
    path("", accounts.front_door),
    path("health/", health.alive, name="health"),
    path("ready/", health.ready, name="ready"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/<str:token>/", accounts.sign_in, name="sign_in"),
    path("rate/", include("annotation.blind.urls")),
    path("admin/studies/study/<int:pk>/report/", include("reporting.urls")),
    path("admin/uploads/<uuid:key>/", admin.site.admin_view(review), name="upload"),
    path("api/", include("eliteplm_site.api.urls")),
    path("admin/", admin.site.urls),
]


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(
            error_body("server_error", "Something went wrong. The server's log has the details."), status=500
        )
    return defaults.server_error(request)


handler500 = server_error
