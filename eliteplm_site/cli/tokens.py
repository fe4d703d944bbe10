"""`eliteplm token`."""

import click
from django.contrib.auth.models import User

from eliteplm.errors import InputError
from eliteplm_site.accounts.tokens import create_token, revoke_token
from eliteplm_site.cli.console import POSITIVE, Group
from eliteplm_site.models import Token

token = Group("token", help="Create, list or revoke tokens for the REST API.")


@token.command()
@click.argument("name")
@click.option("--user", metavar="USERNAME", help="Whose permissions it has.  [default: the only account]")
def create(name: str, user: str | None) -> None:
    """Print a new token. It cannot be shown again."""
    candidates = User.objects.filter(is_active=True, is_staff=True)
    if user:
        candidates = candidates.filter(username=user)
    accounts = list(candidates)
    if len(accounts) != 1:
        raise InputError("Name an account with --user. To make one, run `eliteplm createsuperuser`.")
    secret = create_token(accounts[0], name)
    click.echo(secret)


@token.command("list")
def list_() -> None:
    """Each token's number, name, account and last use."""
    for each in Token.objects.select_related("user").order_by("pk"):
        click.echo(f"{each.pk}\t{each.name}\t{each.user}\t{each.used_at or 'never used'}")


@token.command()
@click.argument("number", type=POSITIVE)
def revoke(number: int) -> None:
    """Revoke the token with this number."""
    found = Token.objects.filter(pk=number).first()
    if found is None:
        raise InputError(f"There is no token {number}. `eliteplm token list` gives the numbers.")
    revoke_token(found)
    click.echo(f"Token {number} is revoked.")
