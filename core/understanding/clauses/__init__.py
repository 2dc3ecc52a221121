"""The one analysis of negation, time, stance and person, which slots, intents, concerns and safety all read."""

from core.understanding.clauses.analysis import analyse
from core.understanding.clauses.clause import Clause, Span, matches
from core.understanding.clauses.morphology import tokens
from core.understanding.clauses.words import Words, listed

__all__ = ["Clause", "Span", "Words", "analyse", "listed", "matches", "tokens"]
