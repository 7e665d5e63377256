"""The Chinese page's phrase books against the program's sentences, so that a rewording is noticed."""

import json
import re

import pytest
from conftest import ROOT

BOOKS = sorted((ROOT / "web/src/ui/phrases").glob("*.json"))
# The program puts these together from parts.
COMPOSED = {"synthetic {} (simulated)", "{}, synthetic {}", "{}, agentic{}", "schedule at {}x"}
COMPOSED |= {"during start-up, {}", "between two points, {}"}


@pytest.fixture(scope="module")
def source():
    files = [*(ROOT / "src").rglob("*.cpp"), ROOT / "src/records/hardware.yaml"]
    return re.sub(r'"\s+"', "", "".join(path.read_text() for path in files))


@pytest.mark.parametrize("book", BOOKS, ids=lambda path: path.stem)
def test_each_pattern_is_still_said_and_has_the_parts_that_its_chinese_uses(book, source):
    phrases = json.loads(book.read_text())
    unsaid = [
        each for each in phrases.keys() - COMPOSED if any(part.strip() not in source for part in each.split("{}"))
    ]
    assert unsaid == [], f"reword them in {book.relative_to(ROOT)} too"
    for english, chinese in phrases.items():
        assert all(int(place) < english.count("{}") for place in re.findall(r"[{<](\d)[}>]", chinese)), english
