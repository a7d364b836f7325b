"""Whatever has happened to a project, its results are those of a fresh run. VOPO_HISTORIES=50 tries more."""

import os
import random
import shutil
import time

import pytest

from projects import (
    QUICK,
    VERDICTS,
    edit_config,
    edit_sheet,
    kill_during,
    make_project,
    read_rows,
    results_of,
    vopo,
)

HOUR = 3600


def made_files(project):
    folders = [project / "work", project / "results"]
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def swap_labels(project, chance):
    def swap(rows):
        first = chance.choice(rows)
        second = chance.choice([row for row in rows if row["response"] != first["response"]])
        first["response"], second["response"] = second["response"], first["response"]
        return rows

    edit_sheet(project, swap)


def drop_a_sample(project, chance):
    dropped = chance.choice(read_rows(project / "data/samples.tsv"))
    edit_sheet(project, lambda rows: [row for row in rows if row != dropped or len(rows) <= 12])


def replace_a_file_at_the_same_size_and_time(project, chance):
    path = chance.choice(sorted(project.glob("data/fcs/*")))
    before = path.stat()
    content = path.read_bytes()
    start = len(content) - 4000 * chance.randint(2, 9)
    path.write_bytes(content[:-4000] + content[start : start + 4000])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def change_a_setting(project, chance):
    def change(config):
        section, key, values = chance.choice(
            [
                (config["metaclustering"], "solutions", [2, 3, 4]),
                (config["clustering"], "centers", [100, 150]),
                (config["analyses"]["response"], "trees", [30, 50]),
                (config["analyses"]["response"], "permutations", [59, 99]),
            ]
        )
        section[key] = chance.choice([value for value in values if value != section[key]])

    edit_config(project, change)


def add_or_remove_an_analysis(project, chance):
    def toggle(config):
        if not config["analyses"].pop("other", None):
            config["analyses"]["other"] = {"outcome": "response", **QUICK, "trees": chance.choice([20, 40])}

    edit_config(project, toggle)


def delete_files(project, chance):
    files = made_files(project)
    for path in chance.sample(files, min(3, len(files))):
        path.unlink()


def empty_files(project, chance):
    files = made_files(project)
    for path in chance.sample(files, min(3, len(files))):
        path.write_bytes(b"")


def delete_a_folder(project, chance):
    shutil.rmtree(project / chance.choice(["work", "results", ".snakemake", "logs"]), ignore_errors=True)


def copy_without_times(project, chance):
    original = project.rename(project.with_name("original"))
    shutil.copytree(original, project, copy_function=shutil.copyfile)
    shutil.rmtree(original)


def shift_clocks(project, chance):
    for path in sorted(project.rglob("*")):
        shifted = time.time() + chance.choice([-9, 9]) * HOUR
        os.utime(path, (shifted, shifted))


def dry_run(project, chance):
    vopo("run", project, "-n")


def partial_run(project, chance):
    vopo("run", project, *chance.choice([[VERDICTS], ["--until", "pool"], ["results/populations.tsv"]]))


def killed_run(project, chance):
    kill_during(project, chance.choice(["cluster/*", "metacluster/*/*", "classify/**/*.log", "summary/*"]))


EDITS = [swap_labels, drop_a_sample, replace_a_file_at_the_same_size_and_time, change_a_setting]
EDITS += [add_or_remove_an_analysis]
MISHAPS = [delete_files, empty_files, delete_a_folder, copy_without_times, shift_clocks]
RUNS = [dry_run, partial_run, killed_run, killed_run]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("history") / "project")
    vopo("run", folder)
    return folder


@pytest.mark.parametrize("seed", range(int(os.environ.get("VOPO_HISTORIES", 2))))
def test_any_history_ends_in_a_fresh_runs_results(finished, tmp_path, seed):
    chance = random.Random(seed)
    project = shutil.copytree(finished, tmp_path / "project")
    steps = [*chance.sample(EDITS, 3), *chance.sample(MISHAPS, 3), *chance.sample(RUNS, 3)]
    chance.shuffle(steps)
    for step in steps:
        print(step.__name__)
        step(project, chance)
    vopo("run", project)

    fresh = tmp_path / "fresh"
    for folder in ("config", "data"):
        shutil.copytree(project / folder, fresh / folder)
    vopo("run", fresh)
    assert results_of(project) == results_of(fresh)
