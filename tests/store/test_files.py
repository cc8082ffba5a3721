import subprocess
import sys

from graffiti_ray.files import is_locked, remove_drafts, try_lock, write_atomically

KILLED_WRITER = """
import os, pathlib, sys
from graffiti_ray.files import write_atomically
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
def chunks():
    yield b"half"
    os.kill(os.getpid(), 9)
write_atomically(pathlib.Path(sys.argv[1]), chunks())
"""


def test_a_killed_writer_leaves_the_old_file_and_no_draft_for_good(tmp_path):
    post = tmp_path / "post.md"
    post.write_text("old")
    post.chmod(0o640)
    subprocess.run([sys.executable, "-c", KILLED_WRITER, post, "unnamed"])
    assert sys.platform != "linux" or list(tmp_path.iterdir()) == [post]
    subprocess.run([sys.executable, "-c", KILLED_WRITER, post, "named"])
    remove_drafts(tmp_path)
    assert (list(tmp_path.iterdir()), post.read_text()) == ([post], "old")

    write_atomically(post, [b"new"])
    assert (post.read_text(), post.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_lock_has_one_holder(tmp_path):
    with try_lock(tmp_path / "lock"):
        assert is_locked(tmp_path / "lock")
        assert try_lock(tmp_path / "lock", wait_s=0.05) is None
    assert not is_locked(tmp_path / "lock")
