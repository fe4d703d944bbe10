from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from eliteplm_site.api import abilities, studies, texts
from eliteplm_site.api.conventions import no_route

_router = SimpleRouter()
_TEXTS = (texts.Datasets, texts.Outputs, texts.Runs, texts.Models, texts.Jobs)
for _view in (*_TEXTS, studies.Studies, abilities.Tasks, abilities.Evaluations):
    _router.register(_view.__name__.lower(), _view)

app_name = "api"
urlpatterns = [
    path("v1/", include(_router.urls)),
    path("v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("v1/docs/", admin.site.admin_view(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
    re_path("", no_route),
]
