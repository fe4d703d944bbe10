"""Run models. Only this package's modules import torch and transformers, and only when first used."""

from eliteplm.engines.interface import ENGINES, Engine, Generated, Plan, Request, load_engine, plan_run

__all__ = ["ENGINES", "Engine", "Generated", "Plan", "Request", "load_engine", "plan_run"]
