"""One call of every tool, which each host must answer alike, and the files that these calls need."""

import gzip
import threading
import time
from contextlib import contextmanager

from fakes import HTML, Reply, Work

LANTERNS, MAPS = "2101.00001", "2202.00002"
BIBLIOGRAPHY = (
    "@article{soe, title={Counting Paths in Garden Mazes}, author={Sam Soe},"
    " journal={J. Garden Theory}, year={2009}}\n"
)
EVERY_TOOL = {
    "literature_search": ({"query": "sparse lanterns"}, "Sparse Lanterns for Night Vision (2021) — ICLV"),
    "literature_bibtex": ({"query": LANTERNS}, "@inproceedings{DBLP:conf/iclv/RoeP21,"),
    "literature_fulltext": ({"query": LANTERNS, "run_in_background": False}, "Wicks"),
    "literature_read": ({"query": LANTERNS, "section": "Wicks"}, "A wick draws oil"),
    "literature_links": (
        {"query": LANTERNS, "direction": "citations"},
        "doi:10.5555/bright | Brighter Lanterns",
    ),
    "literature_check": ({"bibtex": BIBLIOGRAPHY}, "mismatch: soe"),
    "arxiv_search": ({"query": "au:Müller"}, "2202.00002v3 | Folding Maps without Creases"),
    "arxiv_get": ({"id": "hep-th/9901001"}, "Strings of Beads"),
}
"""Arguments, and words that the answer must hold."""
SAVED = f"literature/arxiv_{LANTERNS}/paper.md"


def publish_citers(world):
    lanterns = world.preprints[0]
    world.works += [
        Work("W1", lanterns.title, lanterns.authors, arxiv_id=LANTERNS),
        Work("W2", "Brighter Lanterns", ["Ana Doe"], doi="10.5555/bright", venue="Wicks", cites=("W1",)),
    ]


def publish_sources(world):
    publish_citers(world)
    for preprint in world.preprints:
        tex = (
            rf"\documentclass{{article}}\title{{{preprint.title}}}\author{{{preprint.authors[0]}}}"
            rf"\begin{{document}}\maketitle\begin{{abstract}}{preprint.abstract}\end{{abstract}}"
            rf"\section{{Wicks}}{'A wick draws oil up to the flame. ' * 80}"
            rf"\section{{Glass}}{'The glass keeps the wind out. ' * 80}\end{{document}}"
        )
        path = f"/src/{preprint.id}v{preprint.version}"
        world.pages["arxiv_api", path] = Reply(200, gzip.compress(tex.encode()))


def publish_puzzling_page(world):
    """A page whose paper only a model can find. Returns its address."""
    page = '<html><head><title>Garden Mazes</title></head><body><a href="/get/7">Read on</a></body></html>'
    world.pages["publisher", "/article"] = Reply(200, page.encode(), HTML)
    return world.urls["publisher"] + "/article"


@contextmanager
def stalling(world, marker):
    """Requests whose address holds `marker` get no answer within the block. Yields "one has arrived"."""
    arrived, released, answer = threading.Event(), threading.Event(), world.answer

    def stalled(service, target, body, headers):
        if marker in target:
            arrived.set()
            released.wait()
        return answer(service, target, body, headers)

    world.answer = stalled
    try:
        yield arrived
    finally:
        world.answer = answer
        released.set()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
