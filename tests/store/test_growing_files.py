"""Reading only a file's new lines gives what reading all of it does."""

import json
import random
from contextlib import suppress

import pytest

from graffiti_ray.errors import GraffitiError
from graffiti_ray.operations import growing_files
from graffiti_ray.operations.removing import remove
from graffiti_ray.sources import json_lines


def line(number, tag="red"):
    return json.dumps({"url": f"https://a.test/{number}", "text": "Words", "tags": [tag]}) + "\n"


def test_only_the_new_lines_are_read(user, tmp_path, monkeypatch):
    monkeypatch.setattr(growing_files, "LEAST_BYTES", 1)
    path = tmp_path / "posts.jsonl"
    path.write_text("".join(map(line, range(9))))
    user.add(path)
    read, real = [], json_lines.read_record
    monkeypatch.setattr(
        json_lines, "read_record", lambda r, *more: read.append(r) or real(r, *more)
    )
    for number in (9, 10):
        path.write_text(path.read_text() + line(number))
        assert user.add(path) == {"unchanged": number, "added": 1}
    assert len(read) == 2


@pytest.mark.parametrize("seed", range(6))
def test_any_history_ends_as_if_all_were_read_each_time(new_user, tmp_path, monkeypatch, seed):
    chance, path, other = random.Random(seed), tmp_path / "posts.jsonl", tmp_path / "other.jsonl"
    lines, users = [line(0), line(1)], [new_user(tmp_path / name) for name in "ab"]
    for number in range(2, 40):
        step = chance.choice(["new"] * 4 + ["same", "repeat", "edit", "bad", "remove", "other"])
        old = chance.randrange(len(lines))
        if step in ("new", "repeat"):
            lines.append(line(number if step == "new" else old, f"tag{number}"))
        elif step == "edit":
            lines[old] = line(old, "blue")
        path.write_text("".join(lines) + ("{bad}\n" if step == "bad" else ""))
        other.write_text(line(old).replace("Words", "Others"))
        results = []
        for user, least in zip(users, (1, 1 << 30), strict=True):
            monkeypatch.setattr(growing_files, "LEAST_BYTES", least)
            if step == "remove":
                with suppress(GraffitiError):
                    remove(user.store, [f"https://a.test/{old}" if number % 2 else str(path)])
            elif step == "other":
                user.add(other)
            outcomes = user.add(path)
            documents = [(d.url, d.text, sorted(d.tags), d.states) for d in user.documents()]
            results.append((outcomes.total(), outcomes["added"], documents, user.said))
        assert results[0] == results[1]
