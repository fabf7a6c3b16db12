name: mutsift_bscore
description: Ranks a cohort's mutations, and calls its drivers.
keywords: [cancer, driver, recurrence]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - cohort: {type: file, description: 'A cohort file, or any file of mutations.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: The file that reference-builder wrote.}
- - meta3: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - profile: {type: file, description: 'Rates to use instead of the cohort''s own, or [].'}
  - snps: {type: file, description: 'Common SNPs for the gene weight, or [].'}
  - covariates: {type: file, description: 'Numbers to correlate the gene weights with, or [].'}
- - meta4: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - thresholds: {type: file, description: 'B-score thresholds from score-eval, or [].'}
  - query: {type: file, description: 'Mutations to score instead of the cohort''s, or [].'}
- - meta5: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - effects: {type: file, description: 'Protein effects, or [].'}
  - model: {type: file, description: 'The cohort''s stored model, or [] to fit here.'}
output:
  scores:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/bscore.tsv: {type: file, description: The ranked mutations., pattern: bscore.tsv}
  patients:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/patients.tsv: {type: file, description: Who carries each called driver., pattern: patients.tsv}
  model:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/model.mutsift: {type: file, description: The fitted model., pattern: model.mutsift}
  recurrence:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/recurrence.tsv: {type: file, description: Mutability by recurrence., pattern: recurrence.tsv}
  weights:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/gene_weights.tsv: {type: file, description: Each gene's weight., pattern: gene_weights.tsv}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/bscore.json: {type: file, description: What was read and found., pattern: bscore.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - bscore --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - bscore --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
