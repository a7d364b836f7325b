$schema: https://json-schema.org/draft/2020-12/schema
title: A vopo project's config/config.yaml
type: object
additionalProperties: false
required: [analyses]

# A preset replaces defaults. What the config itself says still wins.
presets:
  default: {}
  paper:
    clustering: {standardise: true, medians: true}
    metaclustering: {views: [relative]}
    analysis: {stratify: false, selection: largest, classifier: r_forest, differentiation: {statistic: paper}}

$defs:
  filter:
    title: "a column of the sheet and its values, such as {timepoint: pre} or {day: [0, 7]}"
    type: object
    additionalProperties: {type: array, items: {type: string}, minItems: 1}
  gates:
    type: object
    additionalProperties:
      title: "bounds, such as {above: 20} or {above: 20, below: 500}"
      type: object
      additionalProperties: false
      minProperties: 1
      properties:
        above: {type: number}
        below: {type: number}

properties:
  samples:
    description: The sample sheet (TSV, CSV or xlsx). It may be left out where every analysis has a table that holds its outcome.
    type: string
  panel:
    description: "The panel, with the columns channel, marker, role and optionally cofactor and aliases. Or one for each of several [tubes](tubes.md): `{T: config/panel_T.tsv, B: config/panel_B.tsv}`."
    type: [string, object]
    minProperties: 1
    maxProperties: 50
    propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$"}
    additionalProperties: {type: string, minLength: 1}
    default: config/panel.tsv
  tube:
    description: With several panels, the sheet's column that names each file's tube. By default the one named tube.
    type: string
  specimen:
    description: "The columns that say which files are one specimen, and so are joined: `[subject, visit]`. By default the subject."
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  cohort:
    description: A cohort that vopo puts in data/ before the first run, either `simulated` or the name of a recipe.
    type: string
  seed:
    description: Fixes every result.
    type: integer
    minimum: 0
    maximum: 4294967295
    default: 1
  preset:
    description: "`paper` follows the authors' R code: samples standardised before k-means, the relative view alone, unstratified splits, the largest Laplacian scores, centers' medians, R's regression forest and a map of mean log p."
    enum: [default, paper]
    default: default
  cells:
    description: How a file's events become cells.
    type: object
    additionalProperties: false
    default: {}
    properties:
      workspace:
        description: A FlowJo 10 workspace or a Gating-ML 2.0 file with your own gates. It needs the extra `workspace`.
        type: string
      population:
        description: "The workspace's population that is to be used, by its name or the end of its path: `Singlets/Live`. Or one for each tube: `{T: CD3+, B: CD19+}`."
        type: [string, object]
        additionalProperties: {type: string, minLength: 1}
      compensate:
        description: "`auto` applies each file's spillover matrix unless the file is already compensated; `own` applies it whatever the values look like; `none` applies nothing; anything else is the path of your own matrix."
        type: string
        examples: [auto, own, none]
        default: auto
      transform:
        description: "`auto` is `arcsinh`, but the check stops where the values may be transformed already. Any other choice is obeyed. `none` is for transformed data, and turns compensation off."
        enum: [auto, arcsinh, logicle, none]
        default: auto
      gates:
        description: "Keep only cells within these bounds, on the linear scale after compensation: `{CD45: {above: 20}}`."
        $ref: "#/$defs/gates"
        default: {}
      clean:
        description: "The steps of the [clean-up](gating.md#the-clean-up), each taken wherever a file has its channels. `auto` is all of them."
        type: array
        items: {enum: [auto, none, time, margins, beads, debris, doublets, dead]}
        default: [auto]
      clean_gates:
        description: "By step, gates of your own that take its place. They say what to keep, as `cells.gates` do, and may name a ratio: `{doublets: {FSC-A/FSC-H: {below: 1.4}}}`."
        type: object
        propertyNames: {enum: [time, margins, beads, debris, doublets, dead]}
        additionalProperties: {$ref: "#/$defs/gates"}
        default: {}
      minimum:
        description: A sample with fewer cells than this, after the gates and the clean-up, is left out and named.
        type: integer
        minimum: 0
        default: 50
  clustering:
    description: The clustering of each sample alone.
    type: object
    additionalProperties: false
    default: {}
    properties:
      method:
        description: "`flowsom` and `leiden` need the extra of that name."
        enum: [kmeans, flowsom, leiden]
        default: kmeans
      centers:
        description: Centers per sample. Leiden finds its own number.
        type: integer
        minimum: 2
        maximum: 10000
        default: 1000
      standardise:
        description: Standardise each sample's markers before clustering it.
        type: boolean
        default: false
      medians:
        description: Make functional features from each center's median, and not from its mean.
        type: boolean
        default: false
  correction:
    description: Aligns the markers between batches. Without it nothing is corrected.
    type: object
    additionalProperties: false
    required: [batch]
    properties:
      batch:
        description: The sheet's column that names each sample's batch.
        type: string
      reference:
        description: "The samples that are the same material in every batch: `{kind: control}`. They are not subjects. Without any, each batch is aligned by its own samples."
        $ref: "#/$defs/filter"
        default: {}
  metaclustering:
    description: The repeated clustering of all samples' centers.
    type: object
    additionalProperties: false
    default: {}
    properties:
      method:
        description: "`flowsom` and `leiden` need the extra of that name."
        enum: [kmeans, flowsom, leiden]
        default: kmeans
      solutions:
        description: How many independent metaclusterings make the ensemble.
        type: integer
        minimum: 1
        maximum: 1000
        default: 50
      clusters:
        description: Metaclusters per solution. Leiden finds its own number.
        type: integer
        minimum: 2
        maximum: 1000
        default: 50
      views:
        description: Solutions take these in turn. `relative` standardises each sample by its own mean and deviation.
        type: array
        items: {enum: [absolute, relative]}
        minItems: 1
        uniqueItems: true
        default: [absolute, relative]
  populations:
    description: The cell types, and the populations within them.
    type: object
    additionalProperties: false
    default: {}
    properties:
      names:
        description: A table with the columns population and name, used if the file exists.
        type: string
        default: config/population_names.tsv
      rules:
        description: A table of marker rules that names the cell types, in place of the built-in one.
        type: string
  atlas:
    description: The two-dimensional map of cells.
    type: object
    additionalProperties: false
    default: {}
    properties:
      method:
        description: "`umap` needs the extra of that name."
        enum: [tsne, umap, pca]
        default: tsne
      cells:
        description: How many cells to draw, evenly across samples.
        type: integer
        minimum: 100
        maximum: 500000
        default: 30000
      gates:
        description: Like `cells.gates`, but hides cells from the atlas alone.
        $ref: "#/$defs/gates"
        default: {}
  figures:
    description: How figures look. A change redraws them, and computes nothing again.
    type: object
    additionalProperties: false
    default: {}
    properties:
      classes:
        description: "Classes in the order in which to draw them, each with a colour or `auto`: `{no: grey, yes: '#d55e00'}`."
        type: object
        additionalProperties: {type: string}
        default: {}
      style:
        description: A [Matplotlib style file](report.md#your-own-style), for fonts, sizes, lines and the usual colours.
        type: string
  holdout:
    description: "Samples kept out of metaclustering, selection and training, then scored by the saved model: `{split: validation}`."
    $ref: "#/$defs/filter"
    default: {}
  analyses:
    description: The questions, by name. They share one clustering. A name becomes a folder, so it holds letters, digits, `_` and `-`.
    type: object
    minProperties: 1
    maxProperties: 200
    propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [outcome]
      properties:
        outcome:
          description: The column to predict.
          type: string
        event:
          description: For survival, the column that says whether the event happened at the outcome's time or follow-up ended. `none` says that nothing is censored.
          type: string
        outcome_type:
          description: Needed only where a numeric outcome has so few values that it could be either.
          enum: [auto, classes, continuous]
          default: auto
        positive:
          description: Of two classes, the one whose probability is reported. By default the one that doesn't read as a control. With `event`, the value that means it happened, where that is not evident.
          type: string
        subject:
          description: The column that says whose sample each is. By default a column named subject, else each sample is its own subject.
          type: string
        where:
          description: "Use only the samples with one of these values in each column: `{timepoint: [6h]}`."
          $ref: "#/$defs/filter"
          default: {}
        baseline:
          description: "Predict from the change since each subject's sample with these values: `{timepoint: pre}`."
          $ref: "#/$defs/filter"
          default: {}
        join:
          description: A specimen's files that differ in these columns, such as the stimulation, form one row. So do its tubes. A `baseline` among them is subtracted from the others.
          type: array
          items: {type: string}
          uniqueItems: true
          default: []
        with_tables:
          description: Tables of more variables for the same rows, such as gates, plasma proteins or clinical values.
          type: array
          items: {type: string}
          uniqueItems: true
          maxItems: 50
          default: []
        batch:
          description: One or several columns of batches, which the verdict allows for. The files' acquisition date and instrument are checked too.
          type: array
          items: {type: string}
          uniqueItems: true
          default: []
        covariates:
          description: Columns such as age and sex. The verdict allows for them, and the cells are compared with them.
          type: array
          items: {type: string}
          uniqueItems: true
          default: []
        harmless:
          description: Columns that split the classes, but cannot have changed what was measured. The check stops for them otherwise.
          type: array
          items: {type: string}
          uniqueItems: true
          default: []
        features:
          description: Each metacluster's share of cells, its mean of each state marker, or both.
          type: array
          items: {enum: [frequency, functional]}
          minItems: 1
          uniqueItems: true
          default: [frequency]
        keep:
          description: Metaclusters kept per solution, by Laplacian score.
          type: integer
          minimum: 1
          default: 40
        selection:
          description: Which Laplacian scores are kept. With `both_ends`, solutions take turns at the largest, the smallest, and half of each; `largest` is the R code's choice.
          enum: [both_ends, largest]
          default: both_ends
        classifier:
          description: "`forest`; `r_forest`, whose regression has the defaults of R's randomForest; `elastic_net`; or a scikit-learn estimator's import path such as `sklearn.svm.SVC`."
          type: string
          examples: [forest, r_forest, elastic_net]
          default: forest
        trees:
          description: Trees per forest.
          type: integer
          minimum: 1
          maximum: 10000
          default: 500
        splits:
          description: How many times half of the subjects train and the other half are predicted. By default 500, and fewer beyond 500 subjects.
          type: integer
          minimum: 2
          maximum: 10000
        stratify:
          description: Give every training half the same balance of outcomes.
          type: boolean
          default: true
        permutations:
          description: The most permutations to run. 0 skips the test, and so the verdict.
          type: integer
          minimum: 0
          maximum: 100000
          default: 999
        differentiation:
          description: The differentiation score that colours the atlas.
          type: object
          additionalProperties: false
          default: {}
          properties:
            statistic:
              description: "`auto` is signed-rank for pairs, correlation for a quantity, and otherwise rank-sum. `paper` chooses alike, and maps it as the authors' R code does."
              enum: [auto, paper, rank_sum, signed_rank, fold_change, correlation]
              default: auto
            alpha:
              description: How fast a metacluster's weight falls with its distance from a cell.
              type: number
              exclusiveMinimum: 0
              default: 5
            where:
              description: Compute the statistic on these samples alone.
              $ref: "#/$defs/filter"
              default: {}
        table:
          description: A table of gated populations to analyse in place of the FCS files, or a workspace that holds the gates.
          type: string
        denominator:
          description: For a table of counts, the column of totals, or `parent` for each gate's parent.
          type: string
        scale:
          description: What the table's values are, where neither their headers nor the table as a whole say.
          enum: [auto, count, fraction, percent, concentration, value]
          default: auto
        exclude:
          description: Columns of the table that are no variables, such as a clinical score.
          type: array
          items: {type: string}
        include:
          description: Columns of the table that were measured in the cells, though vopo doubts it.
          type: array
          items: {type: string}
        bootstraps:
          description: Resamples for the five-method comparison of a table. 0 skips it.
          type: integer
          minimum: 0
          maximum: 10000
          default: 500
        stability:
          description: Run the five-method comparison on the populations found in the FCS files too.
          type: boolean
          default: false
