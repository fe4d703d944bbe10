"""Accounts and API tokens, in the admin's own look."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from eliteplm.names import MAX_LENGTH
from eliteplm_site.api.access import create_token
from eliteplm_site.models import Token
from generation.admin.pages import PagesAdmin, form_page, page, posted

admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin, ModelAdmin):  # type: ignore[misc, type-arg]
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_LENGTH, help_text="What it is for, so that you know which one to delete later."
    )


def new_token(request: HttpRequest) -> HttpResponse:
    def show(form: TokenForm) -> HttpResponse:
        return page(
            request,
            "site/token.html",
            "Your new token",
            {"secret": create_token(request.user, form.cleaned_data["name"])},
        )

    lead = "A token lets a script do whatever your account may. Deleting it revokes it at once."
    return form_page(request, TokenForm(**posted(request)), show, title="Create an API token", lead=lead, verb="Create")


@admin.register(Token)
class TokenAdmin(PagesAdmin):
    list_display = ["name", "user", "created_at", "used_at", "revoke"]
    list_display_links = None
    pages = {"add": ("add/", new_token, "add")}

    def get_queryset(self, request: HttpRequest) -> Any:
        tokens = Token.objects.select_related("user").order_by("-pk")
        return tokens if request.user.has_perm("auth.change_user") else tokens.filter(user_id=request.user.pk or 0)

    @admin.display(description="")
    def revoke(self, token: Token) -> str:
        return format_html('<a class="ep-link" href="{}/delete/">Revoke</a>', token.pk)
