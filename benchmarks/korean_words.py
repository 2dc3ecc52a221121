"""Rebuilds the Korean pack's dictionary from Kiwi, which Sohri itself never imports.

pip install kiwipiepy && python -m benchmarks.korean_words
"""

import re
from collections import defaultdict
from pathlib import Path

from kiwipiepy import Kiwi

DICTIONARY = Path(__file__).parents[1] / "core/languages/ko/clauses_words.txt"
CREDIT = (
    "# The commonest words in Kiwi's model (Minchul Lee and contributors, Apache-2.0). See benchmarks/korean_words.py."
)
CLASSES = {"verb": "VV VA VX VCP VCN", "adverb": "MAG MAJ IC", "noun": "NNG NNP NNB NP NR MM XR"}
# Kiwi numbers its morphemes from the commonest. A rare word of one syllable would mostly be a piece of another.
COMMON, VERY_COMMON = 28000, 7500
# A word costs the logarithm of its rank, and the very commonest should not be free.
FIRST_RANK = 20


def main() -> None:
    kiwi = Kiwi(load_default_dict=False, load_typo_dict=False, load_multi_dict=False)
    classes = {tag: name for name, tags in CLASSES.items() for tag in tags.split()}
    words, deeds = [], []
    for rank in range(COMMON):
        morpheme = kiwi.morpheme(rank)
        word, name = morpheme.form, classes.get(morpheme.tag.partition("-")[0])
        if name and re.fullmatch("[가-힣]+", word) and (len(word) > 1 or rank < VERY_COMMON):
            words.append((name, f"{word}다" if name == "verb" else word))
            # 산책하고 is "walk and", where 딸하고 is "with my daughter".
            if name == "noun" and rank < COMMON / 2 and kiwi.tokenize(f"{word}하고 이것하고")[1].tag in {"XSV", "XSA"}:
                deeds.append(("deed", word))
    lines = defaultdict(list)
    for rank, (name, word) in enumerate(dict.fromkeys(words + deeds), FIRST_RANK):
        lines[name, word[0]].append(f"{word}={rank}")
    rows = (" ".join([name, *lines[name, letter]]) for name, letter in sorted(lines))
    DICTIONARY.write_text("\n".join([CREDIT, *rows, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
