import pytest
from source_files import read_path, write

from indexer.errors import SourceError
from indexer.ingest import trec_records

TREC = """<DOC>
<DOCNO> LA-1 </DOCNO>
<HEADLINE><P>Fish &amp; chips</P></HEADLINE>
<TEXT><P>one</P><P>two < three</P></TEXT>
</DOC><doc><docno>2</docno>bare
text</doc>
"""
SMART = ".I 1\n.T\nWings\n.A\nbrenckman\n.W\nlift\n.X\n1 5 1\n.W\ndrag\n.I 2\n.W\n"


def test_trec(tmp_path):
    write(tmp_path / "la010189", TREC)
    assert read_path(tmp_path) == [
        {"doc_id": "LA-1", "title": "Fish & chips", "text": "one two < three"},
        {"doc_id": "2", "title": "", "text": "bare text"},
    ]


@pytest.mark.parametrize(
    ("record", "cause"), [("<DOC>x</DOC>", "no <DOCNO>"), ("<DOC><DOCNO>3</DOCNO>", "no </DOC>")]
)
def test_a_broken_trec_record_names_its_line(tmp_path, record, cause):
    with pytest.raises(SourceError, match=f":7: .*{cause}"):
        read_path(write(tmp_path / "a.trec", TREC + record))


def test_trec_topics_leave_their_elements_open():
    source = "<top>\n<num> Number: 301\n<title> Organized Crime\n<desc> Who?\n</top>"
    assert list(trec_records(source.splitlines(), "top")) == [
        (1, {"num": "Number: 301", "title": "Organized Crime", "desc": "Who?"})
    ]


def test_smart_documents_but_not_their_queries(tmp_path):
    write(tmp_path / "cacm.all", SMART)
    write(tmp_path / "cacm.qry", ".I 1\n.W\nwhat is lift\n")
    write(tmp_path / "query.text", ".I 1\n.W\nwhat is lift\n")
    assert read_path(tmp_path) == [
        {"doc_id": "1", "title": "Wings", "text": "lift drag", "author": "brenckman"},
        {"doc_id": "2", "text": ""},
    ]
