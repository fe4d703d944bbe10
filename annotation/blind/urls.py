from django.urls import path

from annotation.blind import views

app_name = "blind"
urlpatterns = [
    path("<slug:token>/", views.rate, name="rate"),
    path("<slug:token>/start/", views.start, name="start"),
]
