# Survival in glioblastoma: 28 patients, mass cytometry, 4,710 tumour cells each.
# Credit Leelatian, Sinnaeve et al., eLife 2020. The files are from cytolab/RAPID on GitHub.
cohort: gbm_survival
samples: config/samples.tsv

analyses:
  survival:
    outcome: os_days  # overall survival
    event: os_event  # 1 is death, and 0 the end of follow-up
