"""Protocols: how a study's texts become items, and how the answers become numbers. Each is one object."""

from eliteplm.protocols.protocol import Screen, StudyProtocol
from eliteplm.protocols.registry import STUDY_PROTOCOLS, screen_of

__all__ = ["STUDY_PROTOCOLS", "Screen", "StudyProtocol", "screen_of"]
