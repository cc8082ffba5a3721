"""What a Ray finds in the store when it starts."""


def test_old_shards_go_and_a_file_managers_notes_do_no_harm(live, pytestconfig):
    derived = live.path / "derived"
    (derived / "earlier").mkdir(parents=True)
    (derived / ".DS_Store").touch()
    live("add", pytestconfig.rootpath / "examples" / "bookmarks.jsonl", "--no-fetch")
    assert "Trained on 90" in (done := live("train")).stdout + done.stderr
    assert not (derived / "earlier").exists()


def test_a_deadline_that_ray_cannot_wait_for_is_refused(live):
    live.configure("[system]\ndeadline_s = inf")
    assert "deadline_s" in live("train", check=False).stderr
