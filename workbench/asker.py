"""Who is asking for what this thread does: someone on the web, or whoever runs the commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.http import HttpRequest

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


@contextmanager
def asked_by(request: HttpRequest | None) -> Iterator[None]:
    """The site's middleware puts every request in here, so no view can forget to. None stands for the operator."""
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def is_on_the_web() -> bool:
    return _request.get() is not None


def account_name() -> str:
    """Empty at the command line and in a worker."""
    request = _request.get()
    return "" if request is None else request.user.get_username()
