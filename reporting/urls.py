from django.urls import path

from reporting.pages import texts, views
from reporting.pages.query import report_view

app_name = "reporting"
urlpatterns = [
    path("", report_view(views.summary), name="report"),
    path("comparisons/", report_view(views.pairs), name="pairs"),
    path("agreement/", report_view(views.agreement), name="agreement"),
    path("metrics/", report_view(views.metrics), name="metrics"),
    path("texts/", report_view(texts.texts), name="texts"),
    path("texts/source/", report_view(texts.source), name="source"),
    path("as/<slug:name>/", report_view(views.file, is_download=True), name="file"),
    path("plot/<slug:kind>.<slug:suffix>", report_view(views.plot, is_download=True), name="plot"),
]
