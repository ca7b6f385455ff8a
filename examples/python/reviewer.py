"""A reviewer for `wakeline run --heal` that goes by rules, and asks no model."""

import json
import sys
from typing import Literal, TypedDict

REFUSALS = ("401", "403", "permission denied")


class Step(TypedDict):
    step: int
    tool: str
    outcome: str
    arguments: str
    result: str


class Summary(TypedDict):
    """The part of it that is read here."""

    trigger: str
    replan: int
    recent: list[Step]


class Review(TypedDict):
    verdict: Literal["continue", "change_course", "give_up"]
    advice: str | None


def review(summary: Summary) -> Review:
    outcome = summary["recent"][-1]["outcome"].lower() if summary["recent"] else ""
    is_refused = any(refusal in outcome for refusal in REFUSALS)
    if is_refused and summary["replan"] > 1:
        return {"verdict": "give_up", "advice": "Only a person can grant this access."}
    if is_refused:
        return {"verdict": "change_course", "advice": "Access is refused. Is there a local copy?"}
    if summary["trigger"] == "low_tool_success":
        return {"verdict": "continue", "advice": None}
    return {"verdict": "change_course", "advice": None}


if __name__ == "__main__":
    json.dump(review(json.load(sys.stdin)), sys.stdout)
