"""Run and fine-tune models. Only this package's modules import torch and its kin, and only when first used."""

from eliteplm.engines.choice import load_engine
from eliteplm.engines.interface import ENGINES, PRECISIONS, Engine, Generated, Plan, Request
from eliteplm.engines.planning import plan_run

__all__ = ["ENGINES", "PRECISIONS", "Engine", "Generated", "Plan", "Request", "load_engine", "plan_run"]
