"""Checking, search filters and linking know the same venues by the same names."""

import pytest

from refdesk import Record
from refdesk.matching.venues import (
    appeared_in,
    is_announced,
    is_in_dblp,
    is_side_track,
    mentions,
    names_venue_of,
    venue_aliases,
)

AS_CITED = [
    ("NeurIPS", "NIPS 2017"),
    ("NeurIPS", "Advances in Neural Information Processing Systems 30"),
    ("ICML", "Proceedings of the 34th International Conference on Machine Learning"),
    ("ICLR", "Intl. Conf. on Learning Representations"),
    ("AAAI", "Proceedings of the Twentieth National Conference on Artificial Intelligence"),
    ("AAAI", "Association for the Advancement of Artificial Intelligence"),
    ("IJCAI", "International Joint Conference on Artificial Intelligence"),
    ("ECAI", "European Conference on Artificial Intelligence"),
    ("AISTATS", "International Conference on Artificial Intelligence and Statistics"),
    ("UAI", "Conference on Uncertainty in Artificial Intelligence"),
    ("COLT", "Conference on Learning Theory"),
    ("COLT", "Annual Conference on Computational Learning Theory"),
    ("CoRL", "Conference on Robot Learning"),
    ("CVPR", "IEEE Conf. Comput. Vis. Pattern Recog."),
    ("ICCV", "IEEE/CVF International Conference on Computer Vision"),
    ("ECCV", "European Conference on Computer Vision"),
    ("WACV", "IEEE Conference on Applications of Computer Vision"),
    ("WACV", "IEEE/CVF Winter Conference on Applications of Computer Vision"),
    ("BMVC", "British Machine Vision Conference"),
    ("MICCAI", "Medical Image Computing and Computer-Assisted Intervention"),
    ("ACMMM", "ACM MM"),
    ("ACMMM", "ACM Multimedia"),
    ("ACMMM", "Proceedings of the 28th ACM International Conference on Multimedia"),
    ("ACL", "Annual Meeting of the Association for Computational Linguistics (Volume 1: Long Papers)"),
    ("NAACL", "North American Chapter of the ACL"),
    ("NAACL", "Conference of the North {A}merican Chapter of the Association for Computational Linguistics"),
    ("NAACL", "Nations of the Americas Chapter of the Association for Computational Linguistics"),
    ("EACL", "Conference of the European Chapter of the Association for Computational Linguistics"),
    ("EACL", "European Chapter of the ACL"),
    ("EMNLP", "Conference on Empirical Methods in Natural Language Processing"),
    ("COLING", "International Conference on Computational Linguistics"),
    ("ICASSP", "International Conference on Acoustics, Speech, and Signal Processing"),
    ("Interspeech", "Annual Conference of the International Speech Communication Association"),
    ("KDD", "ACM SIGKDD"),
    ("KDD", "International Conference on Knowledge Discovery \\& Data Mining"),
    ("WWW", "TheWebConf"),
    ("WWW", "Proceedings of the ACM Web Conference 2022"),
    ("WWW", "International Conference on World Wide Web"),
    ("SIGIR", "Conference on Research and Development in Information Retrieval"),
    ("WSDM", "ACM International Conference on Web Search and Data Mining"),
    ("CIKM", "Conference on Information and Knowledge Management"),
    ("SIGMOD", "International Conference on Management of Data"),
    ("VLDB", "PVLDB"),
    ("VLDB", "International Conference on Very Large Data Bases"),
    ("ICRA", "IEEE International Conference on Robotics and Automation"),
    ("IROS", "IEEE/RSJ International Conference on Intelligent Robots and Systems"),
    ("STOC", "ACM Symposium on Theory of Computing"),
    ("FOCS", "Symposium on Foundations of Computer Science"),
    ("SODA", "Symposium on Discrete Algorithms"),
    ("SODA", "ACM-SIAM Symposium on Discrete Algorithms"),
    ("JMLR", "Journal of Machine Learning Research"),
    ("TMLR", "Transactions on Machine Learning Research"),
    ("JAIR", "Journal of Artificial Intelligence Research"),
    ("TACL", "Transactions of the Association for Computational Linguistics"),
    ("TPAMI", "PAMI"),
    ("TPAMI", "Pattern Analysis and Machine Intelligence, IEEE Transactions on"),
    ("IJCV", "International Journal of Computer Vision"),
    ("TKDE", "IEEE Transactions on Knowledge and Data Engineering"),
    ("CACM", "Communications of the ACM"),
    ("JACM", "J. ACM"),
]


def at(venue, **fields):
    return Record(source="dblp", title="T", venue=venue, formal=True, **{"kind": "inproceedings"} | fields)


@pytest.mark.parametrize(("acronym", "cited"), AS_CITED)
def test_a_name_serves_checking_searching_and_linking(acronym, cited):
    assert is_in_dblp(acronym)
    assert is_in_dblp(cited)
    assert appeared_in(cited, at(acronym))
    assert is_announced(cited, f"Accepted at {acronym}")
    assert acronym in venue_aliases(cited)
    assert mentions(acronym, cited)
    assert names_venue_of(f"Published in: {cited}", at(acronym))


@pytest.mark.parametrize(
    ("typed", "spelling"),
    [
        ("NAACL", "NAACL-HLT"),
        ("NAACL", "HLT-NAACL"),
        ("SIGMOD", "SIGMOD Conference"),
        ("VLDB", "Proc. VLDB Endow."),
        ("TPAMI", "IEEE Trans. Pattern Anal. Mach. Intell."),
        ("The World Wide Web Conference", "WWW"),
    ],
)
def test_dblp_is_asked_by_its_own_spelling(typed, spelling):
    assert spelling in venue_aliases(typed)


@pytest.mark.parametrize(
    ("famous", "other"),
    [
        ("ICML", "ICMLA"),
        ("ICML", "International Conference on Machine Learning and Applications"),
        ("NeurIPS", "International Conference on Neural Information Processing"),
        ("ICCV", "International Conference on Computer Vision and Pattern Recognition"),
        ("ACL", "North American Chapter of the ACL"),
        ("ACM MM", "ACM MMSys"),
        ("WWW", "International Semantic Web Conference"),
        ("WWW", "World Wide Web"),
        ("VLDB", "VLDB J."),
        ("SIGMOD", "SIGMOD Rec."),
        ("KDD", "SIGKDD Explor."),
        ("SIGIR", "SIGIR Forum"),
    ],
)
def test_a_like_name_is_another_venue(famous, other):
    assert not appeared_in(famous, at(other))
    assert not appeared_in(other, at(famous))
    assert not mentions(other, famous)


def test_only_a_conferences_stream_names_a_conference():
    assert appeared_in("ICCV Workshops", at("Lanterns", dblp_key="conf/iccv/Roe21"))
    assert not appeared_in("VLDB", at("VLDB J.", dblp_key="journals/vldb/Roe21"))


@pytest.mark.parametrize(
    ("cited", "venue", "agrees"),
    [
        ("To appear", "ICLV", True),
        ("Proceedings of the IEEE", "ICLV", False),
        ("Proceedings of the IEEE", "Proc. IEEE", True),
        ("Journal of the ACM", "NIPS", False),
        ("\\apj", "Astrophys. J.", True),
        ("Garden Maze Theory, Lisbon", "Garden Maze Theory and Practice", True),
        ("Garden Maze Theory", "Garden Pond Theory", False),
        ("Lanterns Physics", "Lanterns", False),
        ("Lanterns, Lisbon, Portugal, June", "Lanterns", True),
        ("GT", "Garden Theory", False),
        ("GMT", "Garden Maze Theory", True),
    ],
)
def test_names_beyond_the_table(cited, venue, agrees):
    assert appeared_in(cited, at(venue)) == agrees


@pytest.mark.parametrize("venue", ["CVPR Workshops", "SemEval@ACL", "EMNLP (Demos)", "ICML Tutorial"])
def test_a_workshop_is_not_the_main_track(venue):
    assert is_side_track(at(venue))
    assert not is_in_dblp(venue)


def test_a_narrower_filter_is_not_widened():
    assert not mentions("EMNLP (1)", "EMNLP (Findings)")


@pytest.mark.parametrize(("pages", "is_aside"), [("7-9", True), ("7-10", False)])
def test_three_pages_are_an_abstract(pages, is_aside):
    assert is_side_track(at("ICLV", pages=pages)) == is_aside
