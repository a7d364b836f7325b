import pytest

from vopo.cell_types.rules import read_rules
from vopo.cell_types.synonyms import find_antigens
from vopo.errors import InputError


def read(tmp_path, rows, header="cell_type\tparent\tmarkers\tif_measured"):
    path = tmp_path / "rules.tsv"
    path.write_text(f"{header}\n{rows}\n", encoding="utf-8")
    return read_rules(path)


@pytest.mark.parametrize(
    "typed", ["CD3+ HLA-DR- CD4+", "CD3+HLA-DR-CD4+", "CD3+, HLA-DR\u2212, CD4 +", "CD3pos HLA-DRneg CD4pos"]
)
def test_markers_are_read_as_people_type_them(tmp_path, typed):
    terms = read(tmp_path, f"T\t\t{typed}\t")[0].terms
    assert [each.marker + each.sign for term in terms for each in term.alternatives] == ["CD3+", "HLA-DR-", "CD4+"]


def test_a_slash_parts_alternatives_unless_it_is_in_a_name(tmp_path):
    (term,) = read(tmp_path, "M\t\tF4/80+/CD64hi\t")[0].terms
    assert [(each.marker, each.sign) for each in term.alternatives] == [("F4/80", "+"), ("CD64", "++")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("T\t\tCD3\t", 'row 2: "CD3" is no marker with a sign'),
        ("T cells\t\tCD3+\t\nnaive\tT cell\tCCR7+\t", 'row 3: no row above.*Did you mean "T cells"'),
        ("T\t\tCD3+\t\nB\t\tCD19+\t\nnaive\tT; B\tCD27-\t", "row 4.*two parents"),
        ("T\t\tCD3+\t\nT\tT\tCD4+\t", "row 3.*two parents"),
        ("\t\tCD3+\t", "row 2: the cell_type is blank"),
    ],
)
def test_a_faulty_rule_is_named_by_its_row(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, rows)


@pytest.mark.parametrize(
    ("marker", "antigens"),
    [
        ("CD197", {"ccr7"}),
        ("CD197 (CCR7)", {"ccr7"}),
        ("CD127_IL-7Ra", {"cd127"}),
        ("anti-CD3", {"cd3"}),
        ("CD3ε", {"cd3"}),
        ("I-A/I-E", {"hladr"}),
        ("CD16/32", set()),
        ("CD3/CD19", set()),
        ("Dump CD19", set()),
    ],
)
def test_synonyms_are_followed_and_mixtures_are_not(marker, antigens):
    assert find_antigens([marker], [0]).keys() & {"ccr7", "cd127", "cd3", "hladr", "cd16", "cd19"} == antigens
