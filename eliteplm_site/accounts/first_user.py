"""Links that get a first user in without a fixed password. They are printed to the server's terminal only."""

from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

_VALID_FOR = timedelta(hours=24)


def has_account() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def setup_path() -> str:
    return reverse("setup", args=[signing.dumps("setup", salt="setup")])


def sign_in_path(user: User) -> str:
    return reverse("sign_in", args=[signing.dumps(user.pk, salt="sign-in")])


def _read(token: str, salt: str) -> int | str | None:
    try:
        value: int | str = signing.loads(token, salt=salt, max_age=_VALID_FOR)
    except signing.BadSignature:
        return None
    return value


def _expired(request: HttpRequest) -> HttpResponse:
    return render(request, "site/link_expired.html", status=403)


def front_door(request: HttpRequest) -> HttpResponse:
    if has_account():
        return redirect("admin:index")
    return render(request, "site/no_account.html")


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    """Make the first account. The link is dead once there is one."""
    if has_account():
        return redirect("admin:index")
    if not _read(token, "setup"):
        return _expired(request)
    administrator = User(is_staff=True, is_superuser=True)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None, instance=administrator)
    if form.is_valid():
        user = form.save()
        login(request, user)
        return redirect("admin:index")
    return render(request, "site/setup.html", {"form": form})


@never_cache
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    """Sign in an account that has no password, as the demo's has none."""
    user_id = _read(token, "sign-in")
    user = User.objects.filter(pk=user_id or 0, is_active=True).first()
    if user is None or user.has_usable_password():
        return _expired(request)
    login(request, user)
    return redirect("admin:index")
