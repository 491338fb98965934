"""A policy target's Judge, on a study's data."""

from collections.abc import Sequence

from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import Judge
from joulecast.studies.plan import Plan


def warming_potential(plan: Plan) -> str | None:
    return plan.study.data.warming_potential if plan.study.data else None


def judge_of(plan: Plan, target: PolicyTarget, entities: Sequence[str]) -> Judge:
    return Judge(target, plan.series, entities, warming_potential(plan))
