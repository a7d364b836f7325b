# Relapse in childhood B-cell precursor ALL: 54 patients, mass cytometry, 900 cells each.
# Credit Good, Sarno et al., Nature Medicine 2018. The files are the subsample in cytolab/RAPID on GitHub.
cohort: ball_relapse
samples: config/samples.tsv

# To score the study's validation patients with a model that never saw them, remove the # below.
# holdout: {published_split: validation}

analyses:
  relapse:
    outcome: relapse
    positive: "yes"
  time_to_relapse:
    outcome: days  # to the relapse, or for which the patient was followed in remission
    event: relapse
