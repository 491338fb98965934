"""The questions that a reader asks after the answer, in their order."""

from enum import Enum


class Topic(Enum):
    CHANGES = "What does each scenario change?"
    NEEDS = "What would it take?"
    WHEN = "When would the goal be met?"
    GAPS = "Who makes the gap?"
    TRACK = "Who is on track?"
    OUTLOOK = "Where is it heading?"
    INDEX = "Why did the index move?"
    UNCERTAINTY = "Which uncertainty matters most?"
    TRUST = "How far can it be trusted?"
