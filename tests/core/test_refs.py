import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.errors import InvalidInputError
from refdesk.papers.refs import ArxivRef, DblpRef, DoiRef, TitleRef, UrlRef, parse_ref

SPELLINGS = {
    ArxivRef("0710.0994"): [
        "0710.0994",
        "arXiv:0710.0994",
        "ARXIV: 0710.0994",
        "arXiv 0710.0994",
        "0710.00994",
    ],
    ArxivRef("1504.00233", 1): ["1504.00233v1", "1504.00233V1", "https://arxiv.org/pdf/1504.00233v1.pdf"],
    ArxivRef("1706.03762"): [
        "\u200b1706.03762\ufeff\n",
        "１７０６．０３７６２",
        "arXiv:1706.03762 [cs.CL]",
        "arXiv preprint arXiv:1706.03762",
        "arXiv:1706.03762 [cs.CL] 6 Dec 2017",
        "https://arxiv.org/ftp/arxiv/papers/1706/1706.03762.pdf",
        "arXiv:1706.03762).",
        "abs/1706.03762",
        "CoRR abs/1706.03762",
        "<https://arxiv.org/abs/1706.03762>.",
        "arxiv.org/abs/1706.03762?context=cs#top",
        "http://export.arxiv.org/e-print/1706.03762/",
        "10.48550/ARXIV.1706.03762",
        "https://doi.org/10.48550/arXiv.1706.03762",
    ],
    ArxivRef("solv-int/9901001"): ["solv-int/9901001", "arxiv:solv-int/9901001"],
    ArxivRef("math/0309136", 2): ["math.GT/0309136v2", "https://arxiv.org/abs/math.GT/0309136v2"],
    DoiRef("10.1007/978-3-5_12"): [
        r"10.1007/978-3-5\_12",
        "DOI: 10.1007/978-3-5_12",
        "https://dx.doi.org/10.1007%2F978-3-5_12",
        "doi:https://doi.org/10.1007/978-3-5_12.",
    ],
    DoiRef("10.1016/s0140-6736(97)11096-0"): ["10.1016/S0140-6736(97)11096-0"],
    DoiRef("10.1145/1706.03762"): ["10.1145/1706.03762"],
    DblpRef("conf/nips/Roe17"): [
        "conf/nips/Roe17",
        "DBLP:conf/nips/Roe17",
        "https://dblp.org/rec/conf/nips/Roe17.html?view=bibtex",
        "https://dblp.uni-trier.de/rec/bibtex/conf/nips/Roe17",
    ],
    TitleRef("1706.03762"): ["title:1706.03762"],
    TitleRef("DOI Lookup"): ["DOI Lookup"],
    TitleRef("DBLP: Some Lessons Learned"): ["DBLP: Some Lessons Learned"],
    TitleRef("arXiv 2020"): ["arXiv 2020"],
    TitleRef("TCP/IP"): ["TCP/IP"],
    TitleRef("0"): ["0"],
    UrlRef("https://example.org/a.pdf"): ["https://example.org/a.pdf"],
    UrlRef("https://notarxiv.org/abs/1706.03762"): ["https://notarxiv.org/abs/1706.03762"],
}


@pytest.mark.parametrize(("text", "ref"), [(text, ref) for ref, texts in SPELLINGS.items() for text in texts])
def test_spellings(text, ref):
    assert parse_ref(text) == ref
    assert parse_ref(str(ref)) == ref


@pytest.mark.parametrize(
    "text",
    [
        *("", " \n", "???", "title:", "arxiv:", "x" * 3000, None, 1706.03762),
        *(
            "1706.0376x",
            "1706.0376",
            "1713.03762",
            "0000.0000",
            "1706.03762v0",
            "1706.037621",
            "hep-th/99010",
        ),
        *("arxiv:hello-world", "doi:10.12/x", "10.1145/", "dblp:nonsense", "https://arxiv.org/list/cs/new"),
        *("https://dblp.org/pid/1/2", "file:///etc/passwd", "https://user:secret@example.org/", "http://[x"),
    ],
)
def test_malformed(text):
    with pytest.raises(InvalidInputError) as caught:
        parse_ref(text)
    assert "secret" not in caught.value.message


@settings(derandomize=True, max_examples=400, database=None)
@given(
    st.lists(
        st.sampled_from(
            [*"/.:v \\%[(", "arxiv", "doi", "1706", "03762", "10", "https://", "conf", "é", "title"]
        )
    )
)
def test_whatever_parses_prints_an_id_that_parses_the_same(pieces):
    ref = None
    with contextlib.suppress(InvalidInputError):
        ref = parse_ref("".join(pieces))
    assert ref is None or parse_ref(str(ref)) == ref
