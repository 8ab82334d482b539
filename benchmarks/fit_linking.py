"""Fits the weights of linking's clues, and sets them beside those in use.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/fit_linking.py [--every N]

An example is a preprint with one of its team's publications under another title. It is right if that is the
labelled publication. All others count as wrong, although a few are unlabelled versions of the same work.

The weights in use were rounded from an earlier fit, which this does not reproduce digit for digit. Replace
them only if `linking.py` is then no worse on the third that is set aside.
"""

import argparse
import asyncio
import math
from collections import defaultdict
from unittest.mock import patch

from linking import is_set_aside, labelled_pairs
from simulator import cold_home

from refdesk import Desk
from refdesk.matching.linking import POINTS_TO_LINK, clues, contenders, link
from refdesk.matching.works import same_work

STEPS, STEP_SIZE = 3000, 0.5
PENALTY = 0.1
"""On squared weights, so that a rare clue's stays finite."""


async def pools_of(arxiv_ids):
    """The last, and fullest, arguments that `link` is given for each id."""
    with patch("refdesk.lookup.by_id.link", wraps=link) as spy:
        async with Desk() as desk:
            for start in range(0, len(arxiv_ids), 500):
                await asyncio.gather(
                    *map(desk.bibtex, arxiv_ids[start : start + 500]), return_exceptions=True
                )
    return {call.args[0][0].arxiv_id: call.args for call in spy.call_args_list}


def examples_of(preprint, pool, keys):
    labelled = [record for record in pool if record.dblp_key in keys]
    for record in contenders(preprint, pool):
        if not any(same_work(version, record) for version in preprint):
            yield clues(preprint, record, pool), any(same_work(record, other) for other in labelled)


def points(weights, amounts):
    return sum(weight * amount for weight, amount in zip(weights, amounts, strict=True))


def fit(examples):
    """Logistic regression by gradient descent, on centred amounts so that it converges."""
    rows = [[clue.amount for clue in found] for found, _ in examples]
    means = [sum(column) / len(rows) for column in zip(*rows, strict=True)]
    rows = [[1, *(amount - mean for amount, mean in zip(row, means, strict=True))] for row in rows]
    columns = list(zip(*rows, strict=True))
    weights = [0.0] * len(columns)
    for _ in range(STEPS):
        chances = [1 / (1 + math.exp(-points(weights, row))) for row in rows]
        errors = [chance - is_right for chance, (_, is_right) in zip(chances, examples, strict=True)]
        for place, column in enumerate(columns):
            weights[place] -= STEP_SIZE * (points(errors, column) + PENALTY * weights[place]) / len(rows)
    return weights[1:]


def scores(weights, examples, *, right):
    chosen = [found for found, is_right in examples if is_right == right]
    return sorted((points(weights, [clue.amount for clue in found]) for found in chosen), reverse=True)


def main(every):
    keys = defaultdict(set)
    for pair in labelled_pairs(every):
        if pair["label"] == "same":
            keys[pair["a"]["arxiv_id"]].add(pair["b"]["dblp_key"])
    fitting, aside = [], []
    for arxiv_id, (preprint, pool) in asyncio.run(pools_of(list(keys))).items():
        part = aside if is_set_aside(arxiv_id) else fitting
        part.extend(examples_of(preprint, pool, keys[arxiv_id]))
    fitted, first = fit(fitting), fitting[0][0]
    in_use = [clue.weight for clue in first]
    print(f"{'':22}in use  fitted, on {len(fitting)} examples")
    for clue, weight in zip(first, fitted, strict=True):
        print(f"{clue.name:22}{clue.weight:6.2f}{weight:8.2f}")
    # The new threshold lets as many wrong examples of the fitting part through as today's does.
    allowed = sum(score >= POINTS_TO_LINK for score in scores(in_use, fitting, right=False))
    threshold = scores(fitted, fitting, right=False)[allowed]
    for name, weights, least in (("in use", in_use, POINTS_TO_LINK), ("fitted", fitted, threshold)):
        for label, right in (("right", True), ("wrong", False)):
            found = scores(weights, aside, right=right)
            passed = sum(score > least for score in found)
            print(
                f"set aside, {name}: {passed} of {len(found)} {label} examples are above {least:.2f} points"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth same-title pair")
    with cold_home(pace=0):
        main(parser.parse_args().every)
