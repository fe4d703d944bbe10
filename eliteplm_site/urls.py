from django.contrib import admin
from django.urls import include, path

from eliteplm_site import accounts

urlpatterns = [
    path("", accounts.front_door),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/<str:token>/", accounts.sign_in, name="sign_in"),
    path("rate/", include("annotation.blind.urls")),
    path("admin/studies/study/<int:pk>/report/", include("reporting.urls")),
    path("admin/", admin.site.urls),
]
