from django.urls import path

from annotation.blind import joining, views

app_name = "blind"
urlpatterns = [
    path("join/<slug:token>/", joining.join, name="join"),
    path("<slug:token>/", views.rate, name="rate"),
]
