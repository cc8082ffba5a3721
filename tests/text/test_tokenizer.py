import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.text.lexicon import fold_word, is_word
from graffiti_ray.text.tokenizer import FIELD, PARAGRAPH, SITE, document_words, split_words


def folded(text):
    return [fold_word(word) for word in split_words(text) if is_word(word)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C#, .NET and R.", ["c++", "c#", ".net", "and", "r"]),
        ("Web 2.0 in ASP.NET", ["web", "2.0", "in", "asp", ".net"]),
        ("apt-get Node.js", ["apt", "get", "node", "js"]),
        ("Ｐｙｔｈｏｎ ﬁle Straße", ["python", "file", "strasse"]),
        ("co\xadoperate", ["cooperate"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("我们使用Python开发软件", ["我们", "使用", "python", "开发软件"]),
        ("ドメイン駆動設計についてのガイド", ["ドメイン", "駆動", "設計", "についての", "ガイド"]),
        ("C++20, C#10, .NET8, issue#7", ["c++20", "c#10", ".net8", "issue", "7"]),
        ("แม่ทำต้มยำใส่พริกPython", ["แม่", "ทำ", "ต้มยำ", "ใส่", "พริก", "python"]),
        ("ຂ້ອຍມັກກິນອາຫານລາວ", ["ຂ້ອຍ", "ມັກ", "ກິນ", "ອາຫານ", "ລາວ"]),
        ("ខ្ញុំចូលចិត្តសៀវភៅ។", ["ខ្ញុំ", "ចូលចិត្ត", "សៀវភៅ"]),
        ("Python을 배웠다", ["python", "을", "배웠다"]),
        ("İstanbul'da", ["istanbul", "da"]),
        ("see https://example.org/a?b=c now", ["see", "now"]),
    ],
)
def test_words(text, words):
    assert folded(text) == words


def test_composed_and_decomposed_accents_agree():
    assert split_words(unicodedata.normalize("NFD", "Café öljy")) == ["Café", "öljy"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_only_a_blank_line_starts_a_paragraph(newline):
    assert split_words("\n\na\nb\n \nc\n\n".replace("\n", newline)) == ["a", "b", PARAGRAPH, "c"]


def test_a_document_has_its_site_url_title_and_text():
    words = document_words(
        "Title", "text", "https://me:secret@www.Example.org:80/blog/ray.html?q=1"
    )
    assert [word for word in words if word != "/"] == [
        *(SITE + "example.org", SITE + "example.org/blog", "example", "blog", "ray"),
        *(FIELD, "Title", FIELD, "text"),
    ]


awkward = st.text(st.characters() | st.sampled_from("\x01\x02\x03\n.-+#語の𠀀ﷺกำ한"), max_size=300)


@settings(derandomize=True, deadline=None)
@given(awkward, awkward, awkward)
def test_any_text_gives_storable_words_and_two_field_marks(title, text, path):
    words = document_words(
        title, text + "𠀀" * 99 + "é" * 999 + "ฃ" * 999, f"https://{path}/{path}"
    )
    assert all(0 < len(word.encode()) <= 200 and "\n" not in word for word in words)
    assert words.count(FIELD) == 2


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(max_codepoint=0x52F) | st.sampled_from("aC1 .-+#’—€ệ"), max_size=80))
def test_the_quick_patterns_find_what_the_general_one_does(text):
    assert split_words(f"{text};😀") == [*split_words(f"{text};"), "😀"]


def test_dictionaries_are_loaded_only_for_their_scripts():
    program = (
        "import sys; from graffiti_ray.text.tokenizer import split_words;"
        "split_words('café 한국어 😀'); sys.exit(bool({'icu4py', 'rjieba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
