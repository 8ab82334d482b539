"""Search by meaning. A stand-in encoder tests our part; the last tests need the extra and its model."""

import pytest
from fakes import ROE_POE, Preprint

from refdesk import Desk
from refdesk.lookup import meaning

QUESTION = "a car that drives itself"
BY_WORDS, BY_MEANING = "2201.00021", "2201.00022"
DEFAULT = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def cars(world):
    world.preprints += [
        Preprint(BY_WORDS, "What Drives Prices", ROE_POE, "Demand drives the price of wheat, and of a car."),
        Preprint(BY_MEANING, "Autonomous Vehicles", ROE_POE, "A driverless automobile drives a car lane."),
    ]
    return world


@pytest.fixture
def encoded(monkeypatch):
    texts = []

    def encode(text):
        texts.append(text)
        return [1.0, 0.0] if text == QUESTION or "Autonomous" in text else [0.0, 1.0]

    monkeypatch.setattr(meaning, "find_spec", lambda name: True)
    monkeypatch.setattr(meaning.Meaning, "_load", lambda self: encode)
    return texts


async def search(world, model, text=QUESTION, **settings):
    async with Desk(transport=world.transport(), semantic_model=model, **settings) as desk:
        return await desk.search(text)


async def test_meaning_reorders_a_page_that_was_kept_without_it(cars, encoded):
    assert (await search(cars, "off")).papers[0].arxiv_id == BY_WORDS
    assert not encoded
    assert (await search(cars, "stand-in")).papers[0].arxiv_id == BY_MEANING


async def test_a_paper_is_encoded_once_for_each_model(cars, encoded):
    await search(cars, "stand-in")
    await search(cars, "stand-in", "car drives")
    assert sum("Autonomous" in text for text in encoded) == 1
    await search(cars, "another")
    assert sum("Autonomous" in text for text in encoded) == 2


async def test_a_model_that_cannot_be_loaded_leaves_the_words_and_says_so(cars, encoded, monkeypatch):
    attempts = []

    def fail(self):
        attempts.append(self.model)
        raise OSError("No such model.")

    monkeypatch.setattr(meaning.Meaning, "_load", fail)
    for _ in range(2):
        result = await search(cars, "absent")
        assert result.papers[0].arxiv_id == BY_WORDS
        assert result.warnings == [
            "Hits are ranked by their words alone, since absent cannot be loaded. No such model."
        ]
    assert attempts == ["absent"]


async def test_the_default_model_by_name_and_from_a_folder(cars):
    pytest.importorskip("onnxruntime")
    from refdesk.net.model_files import model_files

    result = await search(cars, DEFAULT)
    assert (result.papers[0].arxiv_id, result.warnings) == (BY_MEANING, [])
    folder = model_files(DEFAULT, offline=True)[0].parent
    assert (await search(cars, str(folder))).papers[0].arxiv_id == BY_MEANING


def test_a_folder_without_a_model_is_named_as_the_cause(tmp_path):
    from refdesk.net.model_files import model_files

    with pytest.raises(FileNotFoundError, match=r"must have tokenizer\.json"):
        model_files(str(tmp_path), offline=False)
