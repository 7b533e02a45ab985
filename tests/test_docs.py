import re
from pathlib import Path

import pytest

from docs.remake import MARK, settings_tables
from nbtrain.analyses import catalogue

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXTS = {name: page.read_text("utf-8") for name, page in PAGES.items()}
PROSE = {name: re.sub(r"```.*?```", "", text, flags=re.S) for name, text in TEXTS.items()}
LINK = re.compile(r"\]\((?!https?:)([^)]+)\)")
CODE = {name: re.findall(r"^```python\n(.*?)^```", text, re.S | re.M) for name, text in TEXTS.items()}


@pytest.mark.parametrize("name", [name for name, blocks in CODE.items() if blocks])
def test_the_code_of_a_page_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in CODE[name]:
        exec(compile(block, name, "exec"), namespace)
    if "bench" in namespace:
        assert namespace["bench"].state != "failed"
        namespace["bench"].close()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, _, anchor in (link.partition("#") for link in LINK.findall(PROSE[name])):
        target = PAGES[name].parent / path if path else PAGES[name]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_reference_is_current():
    assert TEXTS["api.md"].partition(MARK)[2] == settings_tables()
    assert [name for name in catalogue() if not re.search(rf"^### .*\b{name}\b", TEXTS["analyses.md"], re.M)] == []
    assert [name for name in PAGES if name != "README.md" and f"docs/{name}" not in TEXTS["README.md"]] == []
