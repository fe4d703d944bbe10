"""Rate limits on signing in and on enrolling."""

import ipaddress
import unicodedata
from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from eliteplm_site.models import Tries

WINDOW = timedelta(minutes=15)
# A classroom or a campus shares one address, so the limits on an address alone are generous.
SIGN_INS_FOR_A_NAME, SIGN_INS, ENROLMENTS = 10, 200, 300


def address_of(request: HttpRequest) -> str:
    """Each trusted proxy appends the address that it saw. One IPv6 customer has a whole /64."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    text = hops[-min(len(hops), settings.PROXIES + 1)].strip()
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return text
    if isinstance(address, ipaddress.IPv6Address) and not address.ipv4_mapped:
        return str(ipaddress.ip_network((address, 64), strict=False))
    return text


def _key(request: HttpRequest, *what: str) -> str:
    return salted_hmac("tries", repr((address_of(request), *what)), algorithm="sha256").hexdigest()


def _over(key: str, limit: int) -> bool:
    now = timezone.now()
    Tries.objects.filter(since__lt=now - WINDOW).delete()
    Tries.objects.get_or_create(key=key, defaults={"since": now})
    return not Tries.objects.filter(key=key, count__lt=limit).update(count=F("count") + 1)


def _name(request: HttpRequest) -> str:
    return unicodedata.normalize("NFKC", request.POST.get("username", "")).strip().casefold()


def too_many_sign_ins(request: HttpRequest) -> bool:
    return _over(_key(request, "sign-in"), SIGN_INS) or _over(
        _key(request, "sign-in", _name(request)), SIGN_INS_FOR_A_NAME
    )


def forgive_sign_ins(request: HttpRequest) -> None:
    Tries.objects.filter(key=_key(request, "sign-in", _name(request))).delete()


def too_many_enrolments(request: HttpRequest) -> bool:
    return _over(_key(request, "enrol"), ENROLMENTS)
