"""Running the real command, and a small collection to run it on."""

import json
import os
import random
import subprocess
import sys
import time

COMMAND = [sys.executable, "-P", "-m", "graffiti_ray"]
TOPICS = {
    "baking": "bread flour oven dough yeast crust sourdough knead loaf starter",
    "python": "python interpreter module import decorator pip asyncio typing generator wheel",
    "gardening": "soil compost seed tomato prune mulch greenhouse weed harvest root",
    "astronomy": "telescope planet comet orbit galaxy eclipse nebula star moon lens",
    "cycling": "bicycle chain gear saddle tyre pedal brake helmet climb spoke",
    "databases": "index query transaction table replica schema join vacuum btree commit",
}
FILLER = "today notes idea simple quick guide week people good first small problem better"


def environment(**extra):
    own = {name: value for name, value in os.environ.items() if name.startswith("GRAFFITI_")}
    return {name: value for name, value in os.environ.items() if name not in own} | extra


def graffiti(*args, cwd=None, stdin="", check=True, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(**(env or {})),
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


def launch(*args, **options):
    """The command in the background."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen(
        [*COMMAND, *map(str, args)], text=True, env=environment(), **(pipes | options)
    )


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def posts(count, seed=0, tagged=True):
    """Each is about one or two topics, which are its tags."""
    rng = random.Random(seed)
    made = []
    for number in range(count):
        topics = rng.sample(sorted(TOPICS), rng.choice([1, 1, 2]))
        words = " ".join(TOPICS[topic] for topic in topics).split()
        paragraphs = [" ".join(rng.choices(words * 2 + FILLER.split(), k=20)) for _ in range(2)]
        made.append(
            {
                "url": f"https://blog.example/{seed}/{number}",
                "title": " ".join(rng.sample(words, 3)).capitalize(),
                "text": "\n\n".join(paragraphs),
                "tags": topics if tagged else [],
                "date": f"{2020 + number // 336}-{number // 28 % 12 + 1:02}-{number % 28 + 1:02}",
            }
        )
    return made
