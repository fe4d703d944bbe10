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
SIGN_INS_FOR_A_NAME = 10
SIGN_INS = 200
ENROLMENTS = 300


def address_of(request: HttpRequest) -> str:
    """Each trusted proxy appends the address that it saw. One IPv6 customer has a whole /64."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    hops.append(request.META.get("REMOTE_ADDR", ""))
    trusted_hops = hops[-(settings.PROXIES + 1) :]
    text = trusted_hops[0].strip()
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return text
    if isinstance(address, ipaddress.IPv6Address) and not address.ipv4_mapped:
        return str(ipaddress.ip_network((address, 64), strict=False))
    return text


def _key(request: HttpRequest, *what: str) -> str:
    subject = (address_of(request), *what)
    return salted_hmac("tries", repr(subject), algorithm="sha256").hexdigest()


def _over(key: str, limit: int) -> bool:
    now = timezone.now()
    Tries.objects.filter(since__lt=now - WINDOW).delete()
    Tries.objects.get_or_create(key=key, defaults={"since": now})
    counted = Tries.objects.filter(key=key, count__lt=limit).update(count=F("count") + 1)
    return not counted


def _key_for_the_name(request: HttpRequest) -> str:
    typed = request.POST.get("username", "")
    name = unicodedata.normalize("NFKC", typed).strip().casefold()
    return _key(request, "sign-in", name)


def too_many_sign_ins(request: HttpRequest) -> bool:
    if _over(_key(request, "sign-in"), SIGN_INS):
        return True
    return _over(_key_for_the_name(request), SIGN_INS_FOR_A_NAME)


def forgive_sign_ins(request: HttpRequest) -> None:
    Tries.objects.filter(key=_key_for_the_name(request)).delete()


def too_many_enrolments(request: HttpRequest) -> bool:
    return _over(_key(request, "enrol"), ENROLMENTS)
