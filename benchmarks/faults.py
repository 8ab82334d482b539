"""Every fault of the simulator on each metadata service, against the answers of a healthy run.

    ../shared/tools/upstream/run exec -- uv run python benchmarks/faults.py [--scale 0.1]

The scale multiplies paces, time-outs and the deadline alike; at 1 the run takes about half an hour.
"""

import argparse
import asyncio
import sys
import time

from simulator import cold_home, control

from refdesk import Desk, ServiceError
from refdesk.settings import Settings

MODES = ["429", "429-retry-after", "200-rate-exceeded", "403", "406", "500", "503", "wall", "wall-202"]
MODES += ["hang", "drip", "drop", "truncate", "oversize"]
NAMES = {"arxiv_api": "arXiv", "dblp_sparql": "dblp", "crossref": "Crossref", "datacite": "DataCite"}
REFS = [
    "1706.03762",
    "1706.03762v1",
    "1207.7214",
    "conf/cvpr/HeZRS16",
    "Adam: A Method for Stochastic Optimization",
    "10.1016/S0140-6736(97)11096-0",
    "10.4230/LIPIcs.TQC.2013.93",
]


async def cite(scale):
    defaults = Settings()
    limits = {name: getattr(defaults, name) * scale for name in ("deadline", "timeout", "arxiv_timeout")}
    async with Desk(**limits) as desk:
        return (await desk.bibtex_many(REFS, timeout=limits["deadline"])).results


def verdict(result, healthy, service):
    if result.error:
        is_named = isinstance(result.error, ServiceError) and NAMES[service] in result.error.message
        return "error" if is_named else f"FAULT {result.query}: {result.error.code} {result.error.message}"
    paper, right = result.value.paper, healthy.value.paper
    if paper.best.id == right.best.id or (paper.doi and paper.doi.lower() == right.doi.lower()):
        return "right"
    return "unknown" if paper.status == "unknown" and paper.arxiv_id == right.arxiv_id else f"FAULT {paper}"


async def main(scale):
    with cold_home(pace=0):
        healthy = await cite(1)
    faults = 0
    for service in NAMES:
        for mode in MODES:
            with cold_home(pace=scale) as home:
                control("/fault", {"service": service, "mode": mode})
                start = time.perf_counter()
                verdicts = [verdict(*pair, service) for pair in zip(await cite(scale), healthy, strict=True)]
                seconds = (time.perf_counter() - start) / scale
                control("/fault", {"service": service, "mode": "off"})
                for gate in home.glob("state/gates/*.json"):  # ends the cool-down, but keeps the cache
                    gate.unlink()
                after = [result.value and result.value.bibtex for result in await cite(scale * 10)]
                if after != [result.value.bibtex for result in healthy]:
                    verdicts.append("FAULT: the failure was kept")
            faults += sum(one.startswith("FAULT") for one in verdicts)
            print(f"{service:<12} {mode:<18} {seconds:5.1f} s  {' '.join(verdicts)}", flush=True)
    print(f"{faults} faults")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.1)
    sys.exit(asyncio.run(main(parser.parse_args().scale)))
