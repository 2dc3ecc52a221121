"""Guards against saying what is already written or said: the prompt, and the talk so far."""

import re
from difflib import SequenceMatcher
from functools import cache, lru_cache

from core.language import prompts
from core.understanding.grounding import shares_a_word, topic_words
from core.wording.guards.context import GuardContext
from core.wording.guards.patterns import table
from core.wording.sentences import is_question, sentences_of

# A field's name, a placeholder, a tag, a mask or a speaker's label.
_NOT_FOR_EARS = re.compile(r"[a-z]_[a-z]|[{}\[\]<>|]|\*\*\*|^(?:assistant|system|user|bot|ai|plan|step \d) ?:", re.I)
_LOOP = re.compile(r"\b(\w+ (?:\w+ ){1,7}?)\1\1|\b(\w+ )\2{3}|\b((?:\w+ ){4,12}?)\3|([^\W\d]{1,4}?)\4{5}")
# In bytes, which measure Hangul and Latin letters about alike.
_SHINGLE = 24
_SHORT_SHINGLE = 8
_REPEATED_SHARE = 0.8
_NEAR_SHARE = 0.4
_SHORTEST_REPEAT = 6
_SHORTEST_REPEAT_OF_EARLIER = 20
_FEWEST_WORDS_OF_EARLIER = 3
_SHORTEST_WHOLE_REPLY = 30
_COPIED_SHARE = 0.6
_LONG_COPY = 14
_FEWEST_WORDS_RETOLD = 3
_RETOLD_INITIALS = 0.3
_ALIKE = 0.88
_REPLIES_REMEMBERED = 3


def prompt_leak(sentence: str, context: GuardContext) -> str | None:
    language = context.language
    if sentence in context.authored:
        return None
    if _NOT_FOR_EARS.search(sentence) or _unlike_the_author(sentence, context):
        return "a piece of the prompt"
    letters, (common, all_letters) = _letters(sentence), _common_instructions()
    # Nearly every sentence shares no shingle with an instruction, which a few searches show.
    halves = _pieces(sentence, _SHINGLE // 2)
    is_near = any(map(all_letters.__contains__, halves))
    for instruction in (*_authors_instructions(context.instructions, language), *(common if is_near else ())):
        its = _letters(instruction)
        is_told = any(map(its.__contains__, halves)) and _copies(sentence, instruction, context.authored)
        is_told = is_told or (instruction in context.instructions and _retells(sentence, instruction, context))
        if letters == its or (is_told and not _introduces(sentence, instruction, language)):
            return "a piece of the prompt"
    return None


def _copies(sentence: str, instruction: str, authored: str) -> bool:
    own, its = _shingles(sentence), _shingles(instruction)
    return len(own & (its - _shingles(authored))) > min(_COPIED_SHARE * min(len(own), len(its)), _LONG_COPY)


def _introduces(sentence: str, instruction: str, language: str) -> bool:
    """Saying who it is, the bot may well use the prompt's words for that."""
    return bool(table(language, "introduction").finds(sentence) and table(language, "identity").finds(instruction))


def repetition(sentence: str, context: GuardContext) -> str | None:
    if context.authored.count(sentence) > context.said.count(sentence):
        return None
    letters = _letters(sentence)
    so_far = " ".join([*context.said, sentence])
    loops = _LOOP.search(" ".join(_words(so_far)) + " ") and not _LOOP.search(" ".join(_words(context.authored)) + " ")
    twice = len(letters) >= _SHORTEST_REPEAT and any(is_alike(sentence, each) for each in context.said)
    is_long = len(letters) >= _SHORTEST_REPEAT_OF_EARLIER and len(sentence.split()) >= _FEWEST_WORDS_OF_EARLIER
    earlier = is_long and (letters == _letters(context.user_said) or _was_said(sentence, context))
    # Sentences that are each too short to tell can still add up to an earlier reply.
    again = context.said and len(_letters(so_far)) >= _SHORTEST_WHOLE_REPLY and _was_said(so_far, context)
    return "repetition" if loops or twice or earlier or again else None


def _retells(sentence: str, instruction: str, context: GuardContext) -> bool:
    """Whether it holds most of the words of the author's instruction, in whatever form and order."""
    # Analysing words is slow. A word's other forms mostly keep its first letter, so those show what is far off.
    initials = _initials(instruction)
    if len(initials.intersection(sentence.casefold())) < _RETOLD_INITIALS * len(initials):
        return False
    words, language = topic_words(instruction, context.language), context.language
    shared, enough = words & topic_words(sentence, language), max(_FEWEST_WORDS_RETOLD, _COPIED_SHARE * len(words))
    if len(shared) < enough or is_question(sentence):
        return False
    return len(shared - topic_words(f"{context.authored} {context.user_said}", language)) >= enough


def _was_said(sentence: str, context: GuardContext) -> bool:
    """Whether a recent reply holds nearly all of it, and neither a correction nor the author calls for it again."""
    pieces = _pieces(sentence, _SHORT_SHINGLE)
    for exchange in context.history[-_REPLIES_REMEMBERED:]:
        is_near = sum(map(_letters(exchange.bot).__contains__, pieces)) >= _NEAR_SHARE * len(pieces)
        is_held = is_near and _holds(exchange.bot, sentence)
        if is_held or any(is_alike(sentence, each) for each in sentences_of(exchange.bot, context.language)):
            news = " ".join(set(_words(sentence)).difference(_words(exchange.bot)))
            asks_again = is_question(sentence) and shares_a_word(sentence, [context.authored], context.language)
            is_authored = any(is_alike(sentence, each) for each in sentences_of(context.authored, context.language))
            if not (
                asks_again
                or is_authored
                or shares_a_word(news, [context.user_said, context.authored], context.language)
            ):
                return True
    return False


def _holds(reply: str, sentence: str) -> bool:
    own = _shingles(sentence, _SHORT_SHINGLE)
    return len(own & _shingles(reply, _SHORT_SHINGLE)) >= _REPEATED_SHARE * len(own)


def is_alike(one: str, other: str) -> bool:
    """Nearly the same letters, and the same numbers."""
    mine, theirs = _letters(one).decode(), _letters(other).decode()
    # Cheap upper bounds on the ratio, which rule out nearly every pair.
    least = _ALIKE * (len(mine) + len(theirs)) / 2
    if min(len(mine), len(theirs)) < least or sum(map(theirs.__contains__, mine)) < least:
        return False
    alike = SequenceMatcher(None, mine, theirs, autojunk=False).ratio() >= _ALIKE
    return alike and re.findall(r"\d+", one) == re.findall(r"\d+", other)


def _unlike_the_author(sentence: str, context: GuardContext) -> bool:
    talk = table(context.language, "prompt").stop
    return any(match[0].casefold() not in context.authored.casefold() for match in talk.finditer(sentence))


@lru_cache(maxsize=256)
def _letters(text: str) -> bytes:
    return "".join(filter(str.isalnum, text.casefold())).encode()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _pieces(text: str, size: int) -> list[bytes]:
    """Its letters, cut end to end. Any stretch of twice the size holds a whole piece."""
    letters = _letters(text)
    return [letters[start : start + size] for start in range(0, len(letters) - size + 1, size)]


@lru_cache(maxsize=128)
def _initials(text: str) -> frozenset[str]:
    return frozenset(word[0] for word in _words(text))


@lru_cache(maxsize=128)
def _shingles(text: str, size: int = _SHINGLE) -> frozenset[bytes]:
    letters = _letters(text)
    return frozenset(letters[start : start + size] for start in range(len(letters) - size + 1))


@lru_cache(maxsize=64)
def _authors_instructions(prompt: str, language: str) -> list[str]:
    """The facts in an author's prompt are there to be told."""
    own = filter(table(language, "instruction").finds, sentences_of(prompt, language))
    return list(filter(_is_telling, (table(language, "to_pass_on").stop.sub("", each) for each in own)))


@cache
def _common_instructions() -> tuple[list[str], bytes]:
    common = prompts("wording")
    ours = list(filter(_is_telling, sentences_of("\n".join([common["rules"], *common["steps"].values()]), "en")))
    return ours, b" ".join(map(_letters, ours))


def _is_telling(instruction: str) -> bool:
    return len(_letters(instruction)) > _SHINGLE // 2
