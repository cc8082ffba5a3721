import pytest

from graffiti_ray.errors import SourceError
from graffiti_ray.targets.markdown import MarkdownFiles
from tests.support.cli import TOPICS, graffiti, json_lines, posts, write_jsonl
from tests.support.filled_store import review
from tests.support.sources import documents


def write_post(path, *topics, matter="", text=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = text or " ".join(TOPICS[topic] for topic in topics)
    path.write_text(f"---\ntitle: {path.stem}\n{matter}---\n\n{text}\n")
    return path


def tags_in(path, **options):
    return sorted(documents(path, **options)[0].tags)


def test_a_bloggers_month(tmp_path):
    blog = tmp_path / "content"
    for number, post in enumerate(posts(150)):
        write_post(blog / f"{number}.md", matter=f"tags: {post['tags']}\n", text=post["text"])
    bread = write_post(blog / "bread.md", "baking", "python")
    stars = write_post(blog / "stars.md", "astronomy")
    bikes = write_post(blog / "bikes.md", "cycling")
    first = graffiti("run", "content", "--apply", "--yes", "--min-score", "0.4", cwd=tmp_path)
    assert "tagged 3, unsure 0" in first.stderr
    assert tags_in(bread) == ["baking", "python"]

    write_post(bread, "baking", "python", matter="tags: [baking]\n")
    sky = stars.rename(blog / "sky.md")
    bikes.unlink()
    second = graffiti("run", "content", "--apply", "--yes", "--min-score", "0.4", cwd=tmp_path)
    assert "tagged 0" in second.stderr
    graffiti("apply", bread, "--yes", "--min-score", "0.4", cwd=tmp_path)
    assert (tags_in(bread), tags_in(sky)) == (["baking"], ["astronomy"])

    exported = json_lines(graffiti("export", cwd=tmp_path).stdout)
    assert len(exported) == 152
    ours = {line["title"]: (line["tags"], line["states"]) for line in exported if "states" in line}
    assert ours == {
        "bread": ([], {"baking": "written", "python": "rejected"}),
        "stars": ([], {"astronomy": "written"}),
    }


def test_nothing_changes_until_confirmed(user, tmp_path):
    post = write_post(tmp_path / "draft.md", "baking")
    original, stored = post.read_bytes(), user.command("export").stdout
    for refusal in (("",), ("n\n",), ("y\n", "--dry-run")):
        done = user.command("apply", post, *refusal[1:], stdin=refusal[0])
        assert "+ baking" in done.stdout
        assert post.read_bytes() == original
    assert user.command("export").stdout == stored
    assert "tagged 1, unsure 0" in user.command("apply", post, stdin="y\n").stderr
    assert tags_in(post) == ["baking"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("matter", ["", "---\r\ntitle:   'Café'  # é\r\n---\r\n"])
def test_other_bytes_stay_and_undo_restores_all(user, tmp_path, encoding, matter):
    post = tmp_path / "post.md"
    body = f"Crème brûlée  \r\n\t{TOPICS['baking']}"
    post.write_bytes(original := (matter + body).encode(encoding))
    post.chmod(0o640)
    user.apply(post)
    head = (matter.removesuffix("---\r\n") or "---\r\n") + "tags: [baking]\r\n---\r\n"
    assert post.read_bytes() == (head + body).encode(encoding)
    assert post.stat().st_mode & 0o777 == 0o640
    user.undo()
    assert post.read_bytes() == original
    assert user.states(post) == {}


def test_no_encoding_is_guessed(user, tmp_path):
    post = tmp_path / "post.md"
    post.write_bytes(original := f"Crème brûlée {TOPICS['baking']}".encode("cp1252"))
    with pytest.raises(SourceError, match=r"post\.md:1 is not valid UTF-8"):
        user.apply(post)
    assert post.read_bytes() == original


def test_undo_of_an_older_run_keeps_later_edits_and_follows_a_rename(user, tmp_path):
    post = write_post(tmp_path / "a.md", "baking", "python")
    user.apply(tmp_path, min_score=0.4)
    other = write_post(tmp_path / "b.md", "cycling")
    user.apply(tmp_path)
    write_post(post, "baking", "python", matter="tags: [baking, mine]\n")
    post = post.rename(tmp_path / "c.md")
    user.add(tmp_path)
    user.undo(1)
    assert (tags_in(post), tags_in(other)) == (["mine"], ["cycling"])
    assert user.states(post) == {"mine": "given", "python": "rejected"}


def test_tagged_posts_are_completed_only_on_request(user, tmp_path):
    post = write_post(tmp_path / "a.md", "baking", "python", matter="tags: [python]\n")
    user.apply(tmp_path)
    assert tags_in(post) == ["python"]
    user.apply(tmp_path, complete=True, min_score=0.4)
    assert user.states(post) == {"python": "given", "baking": "written"}


def test_a_deletion_counts_without_an_add_in_between(user, tmp_path):
    post = write_post(tmp_path / "a.md", "baking")
    original = post.read_bytes()
    user.apply(tmp_path)
    post.write_bytes(original)
    user.apply(tmp_path, complete=True)
    assert post.read_bytes() == original


@pytest.mark.parametrize("loss", ["older branch", "undo", "remove"])
def test_a_written_tag_that_a_checkout_brings_back_is_not_learnt(user, tmp_path, loss):
    post = write_post(tmp_path / "a.md", "baking")
    original = post.read_bytes()
    user.apply(tmp_path)
    committed = post.read_bytes()
    if loss == "older branch":
        post.write_bytes(original)
        user.add(tmp_path)
    elif loss == "undo":
        user.undo()
    else:
        user.command("remove", post)
    post.write_bytes(committed)
    user.add(tmp_path)
    assert user.states(post) == {"baking": "written"}


def test_an_accepted_tag_is_written_once_and_stays_a_label(user, tmp_path):
    post = write_post(tmp_path / "a.md", "baking", matter="tags: [baking]\n")
    original = post.read_bytes()
    user.add(tmp_path)
    with user.store.documents.editing() as edit:
        review(edit, edit.find(str(post)), ["slow food"], "accepted")
    user.apply(tmp_path)
    assert tags_in(post) == ["baking", "slow food"]
    assert user.states(post)["slow food"] == "accepted"
    post.write_bytes(original)
    user.apply(tmp_path)
    assert post.read_bytes() == original


def test_a_tag_of_private_documents_stays_off_public_ones_and_drafts(new_user, tmp_path):
    user = new_user()
    secret = [post | {"private": "baking" in post["tags"]} for post in posts(240)]
    user.add(write_jsonl(tmp_path / "secret.jsonl", secret))
    user.train()
    kinds = {"public": "", "draft": "draft: true\n", "private": "private: true\n"}
    made = [write_post(tmp_path / "b" / f"{k}.md", "baking", matter=m) for k, m in kinds.items()]
    user.apply(tmp_path / "b", new_tags=True)
    assert ["baking" in tags_in(post) for post in made] == [False, False, True]


def test_the_tag_field_of_add_is_remembered(user, tmp_path):
    old = write_post(tmp_path / "old.md", "python", matter="categories: [python]\n")
    user.add(tmp_path, tag_field="categories")
    new = write_post(tmp_path / "new.md", "baking")
    user.apply(new)
    user.apply(tmp_path)
    assert (tags_in(new, tag_field="categories"), tags_in(new)) == (["baking"], [])
    assert user.states(old) == {"python": "given"}


def test_a_folders_name_stays_a_tag_when_one_post_is_read_alone(user, tmp_path):
    post = write_post(tmp_path / "food" / "a.md", "baking")
    user.add(tmp_path, folders_as_tags=True)
    user.apply(post, complete=True)
    assert user.states(post) == {"food": "given", "baking": "written"}


def test_merges_take_a_tag_away_only_on_request_and_can_be_undone(user, tmp_path):
    one = write_post(tmp_path / "a.md", "python", matter="tags:\n- py\n- web\n")
    both = write_post(tmp_path / "b.md", "python", matter="tags: [py, python]\n")
    untagged = write_post(tmp_path / "c.md", text="...")
    originals = [post.read_bytes() for post in (one, both, untagged)]
    with user.store.documents.editing_book() as book:
        book.merge("py", "python")
    user.apply(tmp_path)
    assert tags_in(one) == ["py", "web"]
    user.apply(tmp_path, merges=True)
    assert (tags_in(one), tags_in(both)) == (["python", "web"], ["python"])
    user.add(tmp_path)
    assert user.states(one) == {"python": "given", "web": "given"}
    user.undo()
    assert [post.read_bytes() for post in (one, both, untagged)] == originals


def test_a_crash_before_the_write_is_not_taken_for_a_deletion(user, tmp_path, monkeypatch):
    post = write_post(tmp_path / "a.md", "baking")

    def crash(self, changes):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(MarkdownFiles, "write", crash)
        user.apply(tmp_path)
    user.add(tmp_path)
    user.apply(tmp_path)
    assert user.states(post) == {"baking": "written"}
    assert tags_in(post) == ["baking"]


def test_a_file_that_cannot_be_edited_costs_only_itself(user, tmp_path, capsys):
    odd = write_post(tmp_path / "a.md", "baking", matter="keywords: &k []\ntags: *k\n")
    fine = write_post(tmp_path / "b.md", "python")
    user.apply(tmp_path)
    assert "a.md as it is: it has its tags in a form" in capsys.readouterr().err
    assert (tags_in(odd), user.states(odd), tags_in(fine)) == ([], {}, ["python"])


def test_two_files_with_one_url_are_both_tagged(user, tmp_path):
    made = [write_post(tmp_path / f"{n}.md", "baking", matter="url: /a/\n") for n in "ab"]
    user.apply(tmp_path)
    assert [tags_in(post) for post in made] == [["baking"], ["baking"]]
