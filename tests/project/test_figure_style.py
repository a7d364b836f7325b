"""The config's `figures`, as the check reads it."""

import pytest

from small_project import write, write_config, write_project
from vopo.errors import InputError
from vopo.planning.check import check_project


def style_of(folder, text=None, **figures):
    write_project(folder, group="no Yes " * 4)
    if text is not None:
        write(folder / "lab.mplstyle", text)
        figures["style"] = "lab.mplstyle"
    write_config(folder, {}, figures=figures)
    return check_project(folder).style


def test_classes_take_the_configs_order_and_colours_in_any_spelling(tmp_path):
    write_project(tmp_path, group="no Yes maybe no Yes maybe no Yes")
    with (tmp_path / "config/config.yaml").open("a") as config:
        config.write("figures:\n  classes:\n    yes: 0072B2\n    no: Dark Orange\n")
    style = check_project(tmp_path).style
    assert style.order(["maybe", "no", "Yes"]) == [2, 1, 0]
    assert style.colours(["maybe", "no", "Yes"]) == ["#d55e00", "#ff8c00", "#0072b2"]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ({"yse": "red"}, 'lists "yse", which is no class.*The classes are no, Yes'),
        ({"no": "gren"}, 'the colour "gren", which is not one. Did you mean "green"'),
        ({"no": "none"}, "which is not one"),
        ({"no": ""}, "Put quotes around one that begins with #"),
    ],
)
def test_a_bad_class_or_colour_is_named(tmp_path, classes, message):
    with pytest.raises(InputError, match=f"config.yaml: figures.classes .*{message}"):
        style_of(tmp_path, classes=classes)


def test_a_style_file_is_read_as_people_type_it(tmp_path):
    text = "\ufeff# ours\r\nFont.Size : 7  # small\r\n\r\ntext.color: “#333333”\r\n"
    style = style_of(tmp_path, text + "axes.prop_cycle: cycler(color=['#112233', 'red'])")
    assert style.settings.items() >= {"font.size": "7", "text.color": "#333333"}.items()
    assert style.colours(["no", "Yes"]) == ["#112233", "#ff0000"]
    assert len(set(style.colours(list("abc")))) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("font.sise: 7", 'line 2: Matplotlib has no setting "font.sise". Did you mean "font.size"'),
        ("font.size = 7", 'line 2: "font.size = 7" is no setting'),
        ("font.size: 7,5", 'line 2: font.size cannot be "7,5"'),
        ("font.size: 70", "line 2: font.size must be from"),
        ("savefig.dpi: 5000", "line 2: savefig.dpi must be from"),
        ("text.color: #333333", "line 2: text.color has no value"),
        ("font.sans-serif: No Such Sans", "the font No Such Sans is not installed"),
    ],
)
def test_a_bad_line_of_a_style_file_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=f"lab.mplstyle.*{message}"):
        style_of(tmp_path, f"axes.grid: true\n{line}\n")


def test_a_missing_style_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"there is no file .*absent\.mplstyle"):
        style_of(tmp_path, style="absent.mplstyle")
