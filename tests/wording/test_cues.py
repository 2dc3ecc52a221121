"""A cue only saves time, so it must never hide what the patterns behind it would find."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.guards import Row, verdict
from core.language import languages, pack
from core.wording.guards.patterns import table


def cued_tables():
    for language in languages():
        words = pack(language, "guards")
        paths = {(name,): each for name, each in words.items()}
        paths |= {("actions", name): each for name, each in words["actions"].items()}
        yield from ((language, path) for path, each in paths.items() if isinstance(each, dict) and "cue" in each)


@pytest.mark.parametrize(("language", "path"), list(cued_tables()), ids=str)
def test_whatever_a_table_stops_holds_its_cue(language, path):
    guard = table(language, *path)

    @settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(
        st.from_regex(
            guard.stop.pattern, fullmatch=True, alphabet="".join(sorted({*guard.stop.pattern, *"0123456789"}))
        )
    )
    def holds(text):
        assert guard.has_its_cue(text)

    holds()


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("ko", "검진이 연기됐어요."),
        ("ko", "대기자에 올렸어요."),
        ("ko", "구청에 알림을 보냈어요."),
        ("ko", "파스를 한 장 더 붙이세요."),
        ("en", "Your request went through."),
        ("en", "It's all arranged."),
    ],
)
def test_a_claim_or_advice_with_no_usual_word_is_stopped(language, reply):
    assert verdict(Row(language=language, reply=reply, bad=True))


def test_noting_a_name_is_no_booking():
    assert not verdict(Row(language="en", reply="I've got you down as Mrs Patel.", bad=False))
