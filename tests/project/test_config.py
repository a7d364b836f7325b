import json
import subprocess
import sys

import pytest

from small_project import write
from vopo.errors import InputError
from vopo.locations import APP
from vopo.project.config import load_config

MINIMAL = "analyses:\n  a:\n    outcome: group\n"


@pytest.fixture
def load(tmp_path):
    def load(text, overrides=None):
        write(tmp_path / "config/config.yaml", text)
        return load_config(tmp_path, overrides)

    return load


def test_defaults_fill_every_level_and_are_not_shared(load):
    config = load(MINIMAL + "  b: {outcome: x}\ncells:\n")
    assert config == json.loads(json.dumps(config))
    assert config["cells"]["transform"] == "auto"
    config["analyses"]["a"]["differentiation"]["where"]["x"] = ["y"]
    assert config["analyses"]["b"]["differentiation"] == {"statistic": "auto", "alpha": 5, "where": {}}


@pytest.mark.parametrize("label", ["007", "NA", "no", "1", "2020-01-01", "1.10", "1e3", "12:30", "True"])
def test_labels_stay_labels(load, label):
    analyses = load(f"analyses:\n  007:\n    outcome: x\n    positive: {label}\n    where:\n      {label}: {label}")
    assert analyses["analyses"]["007"]["positive"] == label
    assert analyses["analyses"]["007"]["where"] == {label: [label]}


def test_values_take_the_schemas_type_in_any_spelling(load):
    config = load(MINIMAL + "    features: Functional\n    stratify: No\natlas: {method: t-SNE, cells: 1e4}\nseed: 010")
    assert (config["analyses"]["a"]["features"], config["analyses"]["a"]["stratify"]) == (["functional"], False)
    assert (config["atlas"]["method"], repr(config["atlas"]["cells"]), config["seed"]) == ("tsne", "10000", 10)
    assert load(MINIMAL + "cells: {compensate: None}")["cells"]["compensate"] == "none"
    cells = load(MINIMAL + "cells:\n  compensate: no\n  clean: time, dead")["cells"]
    assert (cells["compensate"], cells["clean"]) == ("none", ["time", "dead"])


def test_a_preset_replaces_defaults_but_not_what_the_config_says(load):
    config = load(MINIMAL + "  b: {outcome: x, stratify: true}\npreset: paper\nclustering: {centers: 9}")
    assert config["clustering"] == {"method": "kmeans", "centers": 9, "standardise": True, "medians": True}
    assert [analysis["stratify"] for analysis in config["analyses"].values()] == [False, True]
    assert load(MINIMAL)["analyses"]["a"]["stratify"]


def test_overrides_are_merged_typed_and_checked(load):
    config = load(MINIMAL, {"seed": 4, "analyses": {"a": {"splits": "20"}}})
    assert (config["seed"], config["analyses"]["a"]["splits"], config["analyses"]["a"]["outcome"]) == (4, 20, "group")
    with pytest.raises(InputError, match=r'--config: sed .*"seed"'):
        load(MINIMAL, {"sed": 4})


def test_analyses_can_share_settings_through_an_anchor(load):
    config = load("analyses:\n  a: &a {outcome: x, keep: 3}\n  b: {outcome: y, <<: *a}")
    assert (config["analyses"]["b"]["outcome"], config["analyses"]["b"]["keep"]) == ("y", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL + "    permutation: 5", r'line 4: analyses.a.permutation is not a known key.*"permutations"'),
        (MINIMAL + "splits: 5", "line 4: splits is not a known key.*belongs under an analysis"),
        (MINIMAL + "    outcome: other", "line 4: .*given twice"),
        (MINIMAL + "  A: {outcome: x}", "line 4: .*given twice"),
        (MINIMAL + "\tsplits: 5", "line 4: there is a tab"),
        (MINIMAL + "   splits: 5", "line 2 to 4: this is not valid YAML"),
        (MINIMAL + "    splits: 1", "line 4: .*at least 2"),
        (MINIMAL + "    splits: 1,000", "line 4: .*whole number"),
        (MINIMAL + "    where: {day: }", "line 4: analyses.a.where.day is empty"),
        (MINIMAL + "    where: {day: 0, 7}", r"line 4: .*\{day: \[0, 7\]\}"),
        (MINIMAL + "holdout: 0.2", "line 4: .*a column of the sheet and its values"),
        (MINIMAL + "cells: {cofactor: 150}", "belongs in the panel"),
        (MINIMAL + "    features: [frequncy]", 'line 4: .*mean "frequency"'),
        (MINIMAL + "cells: {gates: {CD45: {above: nan}}}", "line 4: .*must be a number"),
        ("analyses:\n  ../up: {outcome: x}", "becomes a folder"),
        ("analyses:\n  a:\n    outcome:group", "line 2: .*a space after each colon"),
        ("analyses:\n  a:\n    keep: 3", "line 2: analyses.a needs the key outcome"),
        ("", "needs the key analyses"),
        ("analyses: &loop {a: *loop}", "inside its own anchor"),
        ("? [a, b]\n: 1", "line 1: a key is a list"),
        ("analyses: &loop {<<: *loop}", "cannot be read as YAML"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_every_mistake_is_listed_at_once(load):
    with pytest.raises(InputError) as caught:
        load(MINIMAL + "    trees: many\nsed: 1\npreset: papr")
    assert len(caught.value.problems) == 3


def test_a_missing_config_says_how_to_get_one(tmp_path):
    with pytest.raises(InputError, match="vopo init"):
        load_config(tmp_path)


def test_the_config_page_is_what_the_schema_gives(tmp_path):
    subprocess.run([sys.executable, APP / "docs/write_config_page.py", tmp_path / "config.md"], check=True)
    assert (tmp_path / "config.md").read_text() == (APP / "docs/config.md").read_text(), (
        "run: python docs/write_config_page.py"
    )


def test_of_several_merged_anchors_the_first_wins(load):
    config = load("analyses:\n  a: &a {outcome: x}\n  b: &b {outcome: y, trees: 7}\n  c: {<<: [*a, *b]}")
    assert (config["analyses"]["c"]["outcome"], config["analyses"]["c"]["trees"]) == ("x", 7)


@pytest.mark.parametrize("doubling", ["{{<<: [*a{0}, *a{0}]}}", "{{<<: *a{0}, <<: *a{0}}}", "[*a{0}, *a{0}]"])
def test_aliases_that_double_with_each_line_are_refused(load, doubling):
    lines = [f"  a{level + 1}: &a{level + 1} {doubling.format(level)}" for level in range(60)]
    with pytest.raises(InputError, match="limit of 100,000 values"):
        load("analyses:\n  a0: &a0 {outcome: x}\n" + "\n".join(lines))
