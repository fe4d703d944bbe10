from django.urls import path

from generation.admin.pages import guarded
from reporting import views

_VIEW = "studies.view_study"

app_name = "reporting"
urlpatterns = [
    path("", guarded(views.report_page, _VIEW), name="report"),
    path("as/<slug:name>/", guarded(views.report_file, _VIEW), name="file"),
]
