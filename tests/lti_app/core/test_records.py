"""A dataclass in a file reads back as it was, in bounded memory, or not at all."""

import tracemalloc
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.findings import Passage
from lti_app.core.caches import recent
from lti_app.core.records import Unusable, read_records, write_records


@dataclass(frozen=True)
class Drawer:
    label: str
    passages: dict[str, Passage | None]
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Chest:
    drawer: Drawer


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "chest"


def stored(path, chest):
    with path.open("wb") as file:
        write_records(file, chest, "first")
    return read_records(path, Chest, "first")


@settings(max_examples=40)
@given(
    st.dictionaries(st.text(), st.none() | st.builds(Passage, st.text(), st.just(1), st.just(2)))
)
def test_records_behave_as_the_dict_that_was_written(path, passages):
    drawer = stored(path, Chest(Drawer("Top", passages, (1, 2)))).drawer
    assert {key: drawer.passages[key] for key in passages} == passages
    assert list(drawer.passages.items()) == list(passages.items())
    assert (list(drawer.passages), len(drawer.passages)) == (list(passages), len(passages))
    for absent in ("".join(passages) + "?", None, "\ud800"):
        assert absent not in drawer.passages
        assert drawer.passages.get(absent, "none") == "none"
    assert (drawer.label, drawer.numbers, drawer.numbers + drawer.numbers[:1]) == (
        "Top",
        (1, 2),
        (1, 2, 1),
    )


def test_another_version_and_any_damage_are_refused(path):
    stored(path, Chest(Drawer("Top", {"a": Passage("a", 1, 2)}, ())))
    with pytest.raises(Unusable):
        read_records(path, Chest, "second")
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(Unusable):
                read_records(path, Chest, "first")


def test_reading_every_record_keeps_within_the_budget(path, monkeypatch):
    monkeypatch.setattr(recent, "most_bytes", 200_000)
    passages = {str(number): Passage("words " * 200, 0, number) for number in range(2000)}
    records = stored(path, Chest(Drawer("", passages, ()))).drawer.passages
    path.unlink()
    tracemalloc.start()
    try:
        assert all(records[key] == passage for key, passage in passages.items())
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()
