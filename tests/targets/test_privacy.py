from tests.support.cli import TOPICS, posts, write_jsonl


def test_a_private_tag_stays_off_a_post_that_was_made_public_since_it_was_added(new_user, tmp_path):
    user = new_user()
    secret = [post | {"private": "baking" in post["tags"]} for post in posts(240)]
    user.add(write_jsonl(tmp_path / "secret.jsonl", secret))
    (post := tmp_path / "b" / "bread.md").parent.mkdir()
    post.write_text(f"---\ntitle: Bread\nprivate: true\n---\n{TOPICS['baking']}\n")
    user.add(tmp_path / "b")
    user.train()
    assert "baking" in user.plan(post).changes[0].added

    post.write_text(post.read_text().replace("private: true\n", ""))
    user.apply(tmp_path / "b")
    assert "baking" not in user.states(post)
