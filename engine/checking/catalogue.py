"""Every known mistake. To add one, list it in one of these three files, and give it a case in the tests."""

from .array_mistakes import ARRAY_MISTAKES
from .mistakes import MISTAKES
from .rule_mistakes import RULE_MISTAKES

CATALOGUE = [*MISTAKES, *ARRAY_MISTAKES, *RULE_MISTAKES]
