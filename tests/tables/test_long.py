import numpy as np
import pytest

from small_project import write
from vopo.errors import InputError
from vopo.project.sheet import read_sheet
from vopo.tables.matching import match_table
from vopo.tables.table import guess_denominator, interpret

COUNTS = {"A": {"root": 1000, "T": 500, "CD4": 100, "B": 50}, "B": {"root": 2000, "T": 400, "CD4": 300, "B": 500}}
PARENTS = {"T": "root", "CD4": "T", "B": "root"}
PATHS = {"root": "root", "T": "/T", "CD4": "/T/CD4", "B": "/B"}
OF_PARENT = [[0.5, 0.2, 0.05], [0.2, 0.75, 0.25]]
OF_ALL = [[0.5, 0.1, 0.05], [0.2, 0.15, 0.25]]


def export(header, row, gates=PARENTS):
    lines = [header]
    for sample, counts in COUNTS.items():
        for gate in gates:
            parent = PARENTS.get(gate, "root")
            fields = {
                "number": len(lines),
                "sample": sample,
                "gate": gate,
                "path": PATHS[gate],
                "parent": parent,
                "parent_path": PATHS[parent],
                "ancestors": ("root", "T") if gate == "CD4" else ("root",),
                "count": counts[gate],
                "parent_count": counts[parent],
                "fraction": counts[gate] / counts[parent],
                "percent": 100 * counts[gate] / counts[parent],
                "of_all": counts[gate] / counts["root"],
                "parent_of_all": counts[parent] / counts["root"],
            }
            lines.append(row.format(**fields))
    return "\n".join(lines)


OPENCYTO = export("name,Population,Parent,Count,ParentCount", "{sample}.fcs,{gate},{parent},{count},{parent_count}")


@pytest.fixture(params=["with a sheet", "alone"])
def read(request, tmp_path):
    def read(text, **settings):
        sheet = read_sheet(write(tmp_path / "sheet.csv", "sample,status\nA,ill\nB,well"))
        matched = match_table(write(tmp_path / "t.csv", text), settings, None if request.param == "alone" else sheet)
        return interpret(tmp_path / "t.csv", matched, settings)

    return read


@pytest.mark.parametrize(
    "text",
    [
        OPENCYTO,
        "Exported in May\n\n" + OPENCYTO.lower().replace(",", ";").replace("a.fcs", "A").replace("b.fcs", "B"),
        export(
            ",name,Population,Parent,Count,ParentCount", "{number},{sample},{path},{parent_path},{count},{parent_count}"
        ),
        export("sample,pop,count", "{sample},{path},{count}", PATHS),
        export("sample,gate,parent,events", "{sample},{gate},{parent},{count}", PATHS),
        export("sample,pop,percent", "{sample},{path},{fraction}"),
        export("File,Gate,Count,%Total,%Parent", "{sample},{gate},{count},{of_all},{percent}"),
        export("mouse,cell type,value", "{sample},{gate},{percent}%"),
        export(
            "sample_id,gate_path,gate_name,parent,count,absolute_percent,relative_percent",
            '{sample},"{ancestors}",{gate},{parent},{count},{of_all},{percent}',
        ),
        export(
            "sample,population,statistic,value",
            "{sample},{gate},Count,{count}\n{sample},{gate},ParentCount,{parent_count}",
        ),
    ],
)
def test_each_gate_is_a_share_of_its_parent(read, text):
    table = read(text)
    assert (table.samples, table.scales) == (["A", "B"], ["proportion"] * 3)
    np.testing.assert_allclose(table.values, OF_PARENT)


def test_a_named_denominator_wins_over_the_parents(read):
    np.testing.assert_allclose(read(OPENCYTO, denominator="root").values, OF_ALL)


def test_the_parents_own_frequency_is_no_variable(read):
    text = export(
        "name,Population,Parent,Frequency,ParentFrequency", "{sample},{gate},{parent},{of_all},{parent_of_all}"
    )
    np.testing.assert_allclose(read(text).values, OF_ALL)


def test_a_rows_own_parent_count_wins_over_the_parents_row(read):
    np.testing.assert_allclose(read(OPENCYTO.replace("100,500", "100,400")).values, [[0.5, 0.25, 0.05], OF_PARENT[1]])


def test_an_excluded_gate_still_divides_its_children(read):
    table = read(OPENCYTO, exclude=["T"])
    assert table.variables == ["CD4 | Count", "B | Count"]
    np.testing.assert_allclose(table.values, np.array(OF_PARENT)[:, 1:])


def test_gates_of_one_name_are_told_apart_by_their_parents(read):
    table = read(OPENCYTO + "\nA.fcs,CD4,B,5,50")
    assert table.variables == ["T | Count", "T/CD4 | Count", "B | Count", "B/CD4 | Count"]
    np.testing.assert_allclose(table.values[:, 3], [0.1, np.nan])


def test_what_is_said_of_a_sample_on_each_of_its_rows_describes_it(tmp_path):
    text = export("sample,status,pop,percent,CD69 MFI", "{sample},{sample}-ish,{gate},{percent},{count}")
    matched = match_table(write(tmp_path / "t.csv", text), {"outcome": "status"}, None)
    assert matched.sheet.labels("status") == {"A": "A-ish", "B": "B-ish"}
    assert matched.measured["CD4 | CD69 MFI"] == ["100", "300"]


def test_two_values_for_one_sample_and_gate_are_refused_with_what_differs(read):
    text = export("sample,stim,pop,percent", "{sample},none,{gate},{percent}\n{sample},LPS,{gate},{percent}")
    with pytest.raises(InputError, match="rows 2 and 3: the sample A has the gate T twice, with another stim"):
        read(text)


def test_the_largest_cluster_is_not_taken_for_the_total(tmp_path):
    path = write(tmp_path / "t.csv", "sample,cluster,n\nA,1,900\nA,2,300\nB,1,800\nB,2,200")
    assert guess_denominator(path, {}, None) is None


def test_a_column_named_population_does_not_make_a_table_long(read):
    assert read("sample,population,T,NK\nA,urban,0.1,0.2\nB,urban,0.3,0.4").variables == ["T", "NK"]
