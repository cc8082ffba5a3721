"""Spreadsheets, and Annif's formats."""

import json

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.settings.sources import SourceSettings
from tests.support.sources import documents, hints, items, problems, saved

RYE = Document("https://a.test", "Rye", tags=["baking", "cast iron"], date="2024-01-31")


@pytest.mark.parametrize(
    "content",
    [
        'url,title,tags,date\nhttps://a.test,Rye,"baking, cast iron",2024-01-31',
        "sep=;\r\nLink;Name;Tags;Date\r\na.test;Rye;baking,cast iron;31.01.2024\r\n;;;\r\n",
        "My links\n\n URL \tTitle\tKeywords\tAdded\nhttps://a.test\tRye\tbaking; cast iron\t45322",
        "url,title,tags,date\nhttps://a.test,Rye,<baking><cast iron>,1/31/2024",
        "url,title,tags,date\nhttps://a.test,Rye,\"['baking', 'cast iron']\",31 Jan 2024",
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert items(saved(tmp_path / "a.csv", content + "\n")) == [RYE]


def tags_of(tmp_path, cells, **options):
    path = saved(tmp_path / "a.csv", "title,tags\n" + "".join(f"T,{cell}\n" for cell in cells))
    return [document.tags for document in documents(path, **options)], hints(path, **options)


def test_spaces_separate_tags_only_if_the_words_mix(tmp_path):
    tags, hint = tags_of(tmp_path, ["bread oven", "oven eggs", "eggs bread"])
    assert tags[0] == ["bread", "oven"]
    assert "tag_separator" in hint
    names = ["cast iron", "cast iron", "machine learning", "deep learning"]
    assert tags_of(tmp_path, names)[0] == [[name] for name in names]
    told = SourceSettings(tag_separator=" ")
    assert tags_of(tmp_path, ["a b"], settings=told) == ([["a", "b"]], "")


def test_the_column_decides_the_order_of_a_date_or_nothing_does(tmp_path):
    path = saved(tmp_path / "a.csv", "title,tags,date\nA,,01/02/2024\n")
    assert documents(path)[0].date is None
    assert "date_order" in hints(path)
    saved(path, path.read_text() + "B,,13/02/2024\n")
    assert documents(path)[0].date == "2024-02-01"


def test_faults_name_their_line(tmp_path):
    path = saved(tmp_path / "a.csv", 'title,tags\n"A\nB",x\nC,y,z\nD,w\n')
    assert [problem.where for problem in problems(path)] == [f"{path}:4"]
    with pytest.raises(SourceError, match=r"a\.csv:2 opens a quote"):
        items(saved(path, 'title,tags\n"A,x\nB,y\n'))
    with pytest.raises(SourceError, match="url, title or text"):
        items(saved(path, "price,amount\n1,2\n"))


def test_another_column_can_hold_the_tags(tmp_path):
    path = saved(tmp_path / "a.csv", "title,My Shelf\nA,x\n")
    assert "--tag-field" in hints(path)
    assert documents(path, tag_field="my shelf")[0].tags == ["x"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", '"Rye" bread\t<http://v.test/1> <http://v.test/2>\n'),
        ("a.csv", 'text,subject_uris\n"""Rye"" bread",http://v.test/1 <http://v.test/2>\n'),
        (
            "a.jsonl",
            '{"text": "\\"Rye\\" bread", "subjects": [{"uri": "http://v.test/1", "label": "x"},'
            ' {"uri": "http://v.test/2"}]}',
        ),
    ],
)
def test_annif_corpora(tmp_path, name, content):
    expected = Document(page='"Rye" bread', tags=["http://v.test/1", "http://v.test/2"])
    assert items(saved(tmp_path / name, content)) == [expected]


@pytest.mark.parametrize(
    "cell",
    [
        """['a, b', "it's", 'é']""",
        """['a, b' "it's"\n 'é']""",
        """["a, b", "it's", "\\u00e9"]""",
        """array(['a, b', 'it\\'s', '\\xe9'], dtype=object)""",
        """[np.str_('a, b'), u"it's", None, 'é',]""",
        """('a, b', "it's", 'é')""",
        """{"a, b",it's,é}""",
        """[{'name': 'a, b'}, {'name': "it's"}, {'name': 'é'}]""",
    ],
)
def test_a_list_as_a_program_printed_it(tmp_path, cell):
    quoted = cell.replace('"', '""')
    assert tags_of(tmp_path, [f'"{quoted}"', "[]"]) == ([["a, b", "it's", "é"], []], "")
    record = json.dumps({"title": "T", "tags": cell})
    assert documents(saved(tmp_path / "a.jsonl", record))[0].tags == ["a, b", "it's", "é"]


def test_bracketed_tags_are_no_list(tmp_path):
    assert tags_of(tmp_path, ['"[draft], [old]"'])[0] == [["[draft]", "[old]"]]


def test_zotero(tmp_path):
    header = "Key,Title,Url,Abstract Note,Date,Date Added,Notes,Manual Tags,Automatic Tags\n"
    rows = 'A,Rye,https://a.test,Slow,1999,2024-01-31,,"surveys, urban",Auto\n'
    rows += "B,A book,,,,,<p>Mine</p>,cast iron; b,\n"
    page, book = items(saved(tmp_path / "a.csv", header + rows))
    assert page == Document("https://a.test", "Rye", "Slow", "", ["surveys, urban"], "2024-01-31")
    assert (book.title, book.tags) == ("A book", ["cast iron", "b"])


def test_annif_full_text_folder_holds_no_vocabulary(tmp_path):
    files = {"a.txt": "A", "a.tsv": "<http://v.test/1>\trye\n", "b.txt": "B", "b.key": "oat\nrye"}
    for name, content in files.items():
        saved(tmp_path / name, content)
    assert [document.tags for document in items(tmp_path)] == [["rye"], ["oat", "rye"]]


@pytest.mark.parametrize(
    "header", ["Tag 1,Tag 2,Tag 3", "tag,tag,tag", "Keyword1,Keyword2,Keyword3"]
)
def test_each_tag_may_have_its_own_column(tmp_path, header):
    path = saved(
        tmp_path / "a.csv", f"Link,{header}\n<https://a.test>,cast iron,,rye\nwww.b.test\n"
    )
    assert [(d.url, d.tags) for d in documents(path)] == [
        ("https://a.test", ["cast iron", "rye"]),
        ("https://www.b.test", []),
    ]


@pytest.mark.parametrize(
    ("field", "hidden", "open"),
    [("Visibility", "Private", "public"), ("draft", "true", "false"), ("shared", "no", "yes")],
)
def test_privacy_has_many_names(tmp_path, field, hidden, open):
    table = saved(tmp_path / "a.csv", f"title,{field}\na,{hidden}\nb,{open}\nc,")
    lines = "".join(f'{{"title": "a", "{field}": "{value}"}}\n' for value in (hidden, open, ""))
    for path in (table, saved(tmp_path / "a.jsonl", lines)):
        assert [document.private for document in documents(path)] == [True, False, False]
