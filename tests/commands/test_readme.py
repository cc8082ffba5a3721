import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support.cli import graffiti, launch

CHECKOUT = Path(__file__).parents[2]
README = (CHECKOUT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", README)


def usage_commands():
    lines = "".join(blocks("sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("graffiti ")]


def served_page(arguments, folder):
    with launch(*arguments, "--port", 0, cwd=folder, stderr=subprocess.STDOUT) as server:
        try:
            address = next(m[0] for line in server.stdout if (m := re.search(r"http://\S+", line)))
            with urlopen(address) as page:
                return page.read().decode()
        finally:
            server.terminate()


def test_the_usage_commands_work_in_their_order(tmp_path):
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    output = {}
    for arguments in usage_commands():
        if arguments[0] == "serve":
            output["serve"] = served_page(arguments, tmp_path)
        else:
            output[arguments[0]] = graffiti(*arguments, cwd=tmp_path).stdout
    assert "sourdough" in output["run"]
    assert "terms:" in output["suggest"]
    assert "Graffiti" in output["serve"]
    assert "nDCG@5" in (tmp_path / "report.html").read_text()
    assert "focaccia" in (tmp_path / "tagged.html").read_text()
    [script] = blocks("python")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "trains" in printed


@pytest.mark.parametrize(
    "page", [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))], ids=lambda p: p.name
)
def test_links_between_pages_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
