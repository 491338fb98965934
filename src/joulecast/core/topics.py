"""The questions that a reader asks after the answer, in their order."""

from enum import Enum


class Topic(Enum):
    CHANGES = "Scenarios", "What does each scenario change?"
    NEEDS = "What it takes", "What would it take?"
    WHEN = "When", "When would the goal be met?"
    GAPS = "Gaps", "Who makes the gap?"
    TRACK = "Tracker", "Who is on track?"
    OUTLOOK = "Outlook", "Where is it heading?"
    INDEX = "Index", "Why did the index move?"
    UNCERTAINTY = "Uncertainty", "Which uncertainty matters most?"
    TRUST = "Trust", "How far can it be trusted?"

    def __init__(self, label: str, question: str) -> None:
        self.label, self.question = label, question
