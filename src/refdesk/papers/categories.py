"""arXiv's archives and their categories, the closed ones included."""

from ..errors import InvalidInputError

_SUBJECTS = {
    "astro-ph": "CO EP GA HE IM SR",
    "cond-mat": "dis-nn mes-hall mtrl-sci other quant-gas soft stat-mech str-el supr-con",
    "cs": "AI AR CC CE CG CL CR CV CY DB DC DL DM DS ET FL GL GR GT HC IR IT LG LO MA MM MS NA NE NI OH OS "
    "PF PL RO SC SD SE SI SY",
    "econ": "EM GN TH",
    "eess": "AS IV SP SY",
    "math": "AC AG AP AT CA CO CT CV DG DS FA GM GN GR GT HO IT KT LO MG MP NA NT OA OC PR QA RA RT SG SP ST",
    "nlin": "AO CD CG PS SI",
    "physics": "acc-ph ao-ph app-ph atm-clus atom-ph bio-ph chem-ph class-ph comp-ph data-an ed-ph flu-dyn "
    "gen-ph geo-ph hist-ph ins-det med-ph optics plasm-ph pop-ph soc-ph space-ph",
    "q-bio": "BM CB GN MN NC OT PE QM SC TO",
    "q-fin": "CP EC GN MF PM PR RM ST TR",
    "stat": "AP CO ME ML OT TH",
}
_UNDIVIDED = "gr-qc hep-ex hep-lat hep-ph hep-th math-ph nucl-ex nucl-th quant-ph cmp-lg"
_ABSORBED = (
    "acc-phys adap-org alg-geom ao-sci atom-ph bayes-an chao-dyn chem-ph comp-gas dg-ga funct-an mtrl-th "
    "patt-sol plasm-ph q-alg solv-int supr-con"
)


def check_category(name: str) -> None:
    if not is_known_category(name):
        raise InvalidInputError(f"arXiv has no category {name!r}. Its names are like cs.CL or hep-th.")


def is_known_category(name: str) -> bool:
    archive, _, subject = name.partition(".")
    if subject:
        return subject in _SUBJECTS.get(archive, "").split()
    return archive in _SUBJECTS or archive in _UNDIVIDED.split() or archive in _ABSORBED.split()


def is_one_category(name: str) -> bool:
    """As opposed to an archive that is divided into several."""
    return "." in name or name in _UNDIVIDED.split()
