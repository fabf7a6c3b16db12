class: GalaxyWorkflow
label: mutsift driver analysis
doc: >-
  From somatic calls, a genome and its annotation to driver genes and mutations, entropy,
  extreme-value fits and a report. The tables are those of mutsift run.
license: MIT
creator:
  - class: Organization
    name: The mutsift authors
inputs:
  mutations:
    type: collection
    collection_type: list
    doc: VCFs, or MAFs with the datatype tabular.
  genome:
    type: data
    doc: FASTA or 2bit, of the build that the mutations were called on.
  annotation:
    type: data
    doc: GTF or GFF3 of the same build.
  sample sheet:
    type: data
    optional: true
    doc: Defines the cohort, with the columns sample, and optionally patient and cancer_type.
  each dataset is a cancer type:
    type: boolean
    default: false
    doc: The type is the dataset's name up to its first dot.
  panel:
    type: data
    optional: true
    doc: What was sequenced, as BED or a gene list. Leave it out for exomes and genomes.
  known drivers:
    type: data
    optional: true
    doc: Genes, positions or protein changes. They do not affect the driver calls.
outputs:
  report:
    outputSource: driver-report/report
  summary:
    outputSource: driver-report/summary
  reference:
    outputSource: reference-builder/reference
  cohort:
    outputSource: cohort-builder/cohort
  unscored:
    outputSource: cohort-builder/unscored_changes
  profile:
    outputSource: profile-builder/profile
  genes:
    outputSource: gene-score/ranked
  model:
    outputSource: bscore/fitted
  bscore:
    outputSource: bscore/scores
  patients:
    outputSource: bscore/carriers
  recurrence:
    outputSource: bscore/pooled_recurrence
  entropy:
    outputSource: entropy-score/codons
  gev:
    outputSource: gev-fit/tables
steps:
  reference-builder:
    tool_id: mutsift_reference_builder
    doc: Index the coding sequence.
    in:
      genome|dataset: genome
      annotation: annotation
    state:
      genome:
        source: history
  cohort-builder:
    tool_id: mutsift_cohort_builder
    doc: Read and filter the mutations once, for all later steps.
    in:
      calls|mutations: mutations
      reference: reference-builder/reference
      samples|sheet: sample sheet
      samples|by_file: each dataset is a cancer type
      samples|panel: panel
    state:
      calls:
        source: datasets
      also:
        unscored: true
  profile-builder:
    tool_id: mutsift_profile_builder
    doc: Measure the background rates.
    in:
      mutations: cohort-builder/cohort
      reference: reference-builder/reference
  bscore:
    tool_id: mutsift_bscore
    doc: Fit the model, rank the mutations and call drivers.
    in:
      mutations: cohort-builder/cohort
      reference: reference-builder/reference
    state:
      per_type_if_several: true
      also:
        patients: true
        save_model: true
        recurrence_table: true
  gene-score:
    tool_id: mutsift_gene_score
    doc: List the driver genes of that fit.
    in:
      mutations: cohort-builder/cohort
      reference: reference-builder/reference
      model: bscore/fitted
    state:
      per_type_if_several: true
  entropy-score:
    tool_id: mutsift_entropy_score
    doc: Score the spread of changes at recurrent codons.
    in:
      mutations: cohort-builder/cohort
      reference: reference-builder/reference
      drivers: known drivers
      model: bscore/fitted
    state:
      per_type_if_several: true
  gev-fit:
    tool_id: mutsift_gev_fit
    doc: Fit the tail of driver frequencies.
    in:
      data|mutations: cohort-builder/cohort
      data|reference: reference-builder/reference
      data|drivers: known drivers
      data|model: bscore/fitted
    state:
      data:
        source: cohort
  driver-report:
    tool_id: mutsift_driver_report
    doc: Show everything on one page.
    in:
      results:
        source:
          - cohort-builder/cohort
          - cohort-builder/unscored_changes
          - cohort-builder/summary
          - profile-builder/profile
          - profile-builder/summary
          - gene-score/ranked
          - gene-score/summary
          - bscore/fitted
          - bscore/scores
          - bscore/carriers
          - bscore/pooled_recurrence
          - bscore/summary
          - entropy-score/codons
          - entropy-score/summary
          - gev-fit/summary
      extremes: gev-fit/tables
      reference: reference-builder/reference
