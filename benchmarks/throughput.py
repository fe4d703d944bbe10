"""Submit and get the next item: 20 simulated annotators on 2,000 items, beside pearmut and Potato.

Each peer needs an environment of its own (pearmut needs Python 3.12). Each server runs alone, with its default
settings, on the same study. The rounds are interleaved and each starts afresh, and the median counts.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.crowd import SCALES, Browser, Rater, flat_out
from benchmarks.servers import SYSTEMS, Process, Site, free_port, words

PEOPLE, ITEMS = 20, 2000
NAMES = [f"simulated{number}" for number in range(PEOPLE)]


def items():
    chance = random.Random(0)
    sources = [words(100, chance) for _ in range(ITEMS // len(SYSTEMS))]
    return [(source, system, words(12, chance)) for source in sources for system in SYSTEMS]


def ours(database, seconds):
    with Site(database) as site:
        site.add_study("s", ITEMS)
        links = site.invite("s", PEOPLE)
        site.serve()
        rate = flat_out(list(map(Rater, links)), seconds)
        assert site.query("SELECT COUNT(*) FROM blind_slot WHERE filled")[0][0] >= rate * seconds
        return rate


class PearmutRater:
    def __init__(self, port, name):
        self.browser, self.who = Browser(port), {"campaign_id": "s", "user_id": name}

    async def start(self):
        self.item = json.loads((await self.browser.send("/get-next-item", data=self.who))[1])

    async def cycle(self):
        [document] = self.item["payload"]
        scores = {name: random.randint(1, 5) for name in (*SCALES, "turing")}
        payload = {"annotation": [{system: {"sliders": scores} for system in document["tgt"]}], "item": [document]}
        answer = self.who | {"item_i": self.item["info"]["item_i"], "payload": payload}
        assert (await self.browser.send("/log-response", data=answer))[0] == 200
        await self.start()


def pearmut(environment, assignment, seconds):
    documents = [[{"src": source, "tgt": {system: text}}] for source, system, text in items()]
    if assignment == "task-based":
        documents = [[each for n, each in enumerate(documents) if (n - own) % PEOPLE < 3] for own in range(PEOPLE)]
    sliders = [{"name": name, "min": 1, "max": 5, "step": 1} for name in (*SCALES, "turing")]
    info = {"assignment": assignment, "protocol": "DA", "users": NAMES, "sliders": sliders}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps({"campaign_id": "s", "info": info, "data": documents}))
        subprocess.run([environment / "bin/pearmut", "add", "s.json"], cwd=folder, check=True, capture_output=True)
        where = ("--host", "127.0.0.1", "--port", port := free_port())
        with Process(environment / "bin/uvicorn", "pearmut.app:app", *where, port=port, cwd=folder):
            return flat_out([PearmutRater(port, name) for name in NAMES], seconds)


class PotatoRater:
    def __init__(self, port, name):
        self.browser, self.name = Browser(port), name

    async def start(self):
        await self.browser.send("/register", form={"email": self.name, "pass": "a long password"})
        await self._arrive(self.browser.send("/annotate"))

    async def _arrive(self, request):
        status, page = await request
        page = (await self.browser.send("/annotate"))[1] if status == 302 else page
        self.item = re.search(r'name="instance_id"[^>]* value="(\w+)"', page)[1]

    async def cycle(self):
        answers = {f"{name}:{(value := random.randint(1, 5))}": str(value) for name in SCALES} | {
            "turing:human": "human"
        }
        answer = {"instance_id": (before := self.item), "annotations": answers}
        assert (await self.browser.send("/updateinstance", data=answer))[0] == 200
        await self._arrive(self.browser.send("/annotate", data={"action": "next_instance", "instance_id": before}))
        assert self.item != before


def potato(environment, seconds):
    scale = {"annotation_type": "likert", "size": 5, "min_label": "bad", "max_label": "good"}
    schemes = [{"name": name, "description": name, **scale} for name in SCALES]
    schemes.append(
        {"name": "turing", "description": "Who?", "annotation_type": "radio", "labels": ["human", "machine"]}
    )
    settings = {
        "annotation_task_name": "s",
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "user_config": {"allow_all_users": True, "users": []},
        "max_annotations_per_item": 3,
        "annotation_schemes": schemes,
    }
    lines = [json.dumps({"id": f"i{n}", "text": f"{source}\n{text}"}) for n, (source, _, text) in enumerate(items())]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "items.jsonl").write_text("\n".join(lines))
        Path(folder, "s.yaml").write_text(json.dumps(settings))
        where = ("--host", "127.0.0.1", "--port", port := free_port())
        with Process(environment / "bin/potato", "start", "s.yaml", *where, port=port, cwd=folder):
            return flat_out([PotatoRater(port, name) for name in NAMES], seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pearmut", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--potato", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    contenders = {"ElitePLM": lambda: ours(options.database, options.seconds)}
    if options.pearmut:
        contenders["pearmut, shared pool"] = lambda: pearmut(options.pearmut, "single-stream", options.seconds)
        contenders["pearmut, pre-assigned"] = lambda: pearmut(options.pearmut, "task-based", options.seconds)
    if options.potato:
        contenders["Potato"] = lambda: potato(options.potato, options.seconds)
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(options.rounds)]
    rates = {name: statistics.median(each[name] for each in rounds) for name in contenders}
    for name, rate in rates.items():
        print(f"{name}: {rate:.0f} a second; ElitePLM does {rates['ElitePLM'] / rate:.2f} times that")
