from projects import edit_config, edit_sheet, jobs_to_run


def test_a_fixed_label_redraws_only_what_shows_outcomes(project):
    def relabel(rows):
        rows[0]["response"] = next(row["response"] for row in rows if row["response"] != rows[0]["response"])
        return rows

    edit_sheet(project, relabel)
    jobs = set(jobs_to_run(project))
    assert {"evidence_figures", "difference_figures", "map_figures", "report"} <= jobs
    assert not {"populations", "quality_figures", "atlas_figures", "cohort_figures"} & jobs


def test_a_new_style_redraws_every_figure_and_computes_nothing(project):
    (project / "lab.mplstyle").write_text("font.size: 7")
    edit_config(
        project, lambda config: config.update(figures={"style": "lab.mplstyle", "classes": {"无 & no": "grey"}})
    )
    jobs = set(jobs_to_run(project))
    drawing = {log.stem for log in (project / "logs").iterdir() if "_figure" in log.name}
    assert len(drawing) > 9
    assert jobs - {"all", "total", "provenance"} == drawing | {"report"}
