"""Tokens for the REST API."""

import hashlib
import secrets
from typing import Any

from django.db import transaction

from eliteplm.names import check_name
from eliteplm_site.models import Token
from workbench.log import record


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: Any, name: str) -> str:
    """Returns the token itself, which cannot be had again."""
    secret = f"ep_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=check_name(name, of="token"), digest=digest_of(secret))
    return secret


@transaction.atomic
def revoke_token(token: Token) -> None:
    token.delete()
    record("revoke", f"Revoked the API token “{token}” of {token.user}")
