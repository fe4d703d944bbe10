"""Who may use the API. A token acts as its account, with the same permissions as in the admin."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission

from eliteplm_site.accounts.tokens import digest_of
from eliteplm_site.models import Token

if TYPE_CHECKING:
    from rest_framework.request import Request

_VERBS = {"create": "add", "destroy": "delete"}


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        token = Token.objects.select_related("user").filter(digest=digest_of(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        if token.used_at is None or token.used_at < timezone.now() - timedelta(minutes=5):
            Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.user, token


class AsInTheAdmin(BasePermission):
    """A view names its `subject`, such as "studies.study", or is shut. `verbs` can change what an action needs."""

    def has_permission(self, request: "Request", view: Any) -> bool:
        user: Any = request.user
        subject = getattr(view, "subject", "")
        if not (user.is_staff and subject):
            return False
        usual = "view" if request.method in ("GET", "HEAD", "OPTIONS") else "change"
        verbs = _VERBS | getattr(view, "verbs", {})
        verb = verbs.get(view.action, usual)
        app, model = subject.split(".")
        return bool(user.has_perm(f"{app}.{verb}_{model}"))
