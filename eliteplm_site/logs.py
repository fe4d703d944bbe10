"""Logs that hold no credential."""

import logging
import re

_TOKEN = re.compile(r"(/rate/(?:join/)?|/setup/|/sign-in/|\bep_|://[^/\s:@]*:(?=[^/\s]*@))[^/\s'\"@]+")


class WithoutTokens(logging.Formatter):
    """An annotator's address is their key, and Django names the address of each request that fails."""

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub(r"\1[hidden]", super().format(record))
