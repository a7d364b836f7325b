from projects import edit_sheet, jobs_to_run


def test_a_fixed_label_redraws_only_what_shows_outcomes(project):
    def relabel(rows):
        rows[0]["response"] = next(row["response"] for row in rows if row["response"] != rows[0]["response"])
        return rows

    edit_sheet(project, relabel)
    jobs = set(jobs_to_run(project))
    assert {"evidence_figures", "difference_figures", "map_figures", "report"} <= jobs
    assert not {"populations", "quality_figures", "atlas_figures", "cohort_figures"} & jobs
