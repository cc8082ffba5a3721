from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.settings.system import SystemSettings
from graffiti_ray.system.placement import Host, place_workers

HOSTS = [Host(name, f"10.0.0.{n}", 2, 8 << 30) for n, name in enumerate(["head", "a", "b"])]


def tags(count):
    return [f"tag{number:03}" for number in range(count)]


def owners(assignments):
    return {tag: assignment.shard for assignment in assignments for tag in assignment.tags}


def test_each_tag_has_a_worker_up_to_the_cap_and_then_they_share():
    assignments = place_workers(HOSTS[:1], tags(8), SystemSettings(), [])
    assert [assignment.name for assignment in assignments] == [
        f"TagWorker[{tag}]" for tag in tags(8)
    ]
    assignments = place_workers(HOSTS[:1], tags(139), SystemSettings(), [])
    assert sorted({len(assignment.tags) for assignment in assignments}) == [17, 18]
    assert len(place_workers(HOSTS[:1], tags(139), SystemSettings(worker_per_tag=True), [])) == 139


def test_a_pinned_tag_leaves_its_host_only_while_that_is_away():
    pinned = SystemSettings(pins={"TAG000": "10.0.0.2"})
    away = place_workers(HOSTS[:2], tags(4), pinned, place_workers(HOSTS, tags(4), pinned, []))
    assert "tag000" in owners(away)
    assert owners(place_workers(HOSTS, tags(4), pinned, away))["tag000"].startswith("b/")


def test_a_new_tag_moves_no_other():
    before = place_workers(HOSTS, tags(20)[1:], SystemSettings(), [])
    after = place_workers(HOSTS, tags(20), SystemSettings(), before)
    assert owners(before).items() < owners(after).items()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 40)), min_size=1, max_size=4))
def test_every_tag_has_one_owner_hosts_share_evenly_and_a_plan_is_stable(history):
    assignments = []
    for hosts, count in history:
        assignments = place_workers(HOSTS[:hosts], tags(count), SystemSettings(), assignments)
        assert sorted(tag for assignment in assignments for tag in assignment.tags) == tags(count)
        loads = [
            sum(len(s.tags) for s in assignments if s.host == host.name) for host in HOSTS[:hosts]
        ]
        assert max(loads) - min(loads) <= 1
        assert (
            place_workers(HOSTS[:hosts], tags(count), SystemSettings(), assignments) == assignments
        )
