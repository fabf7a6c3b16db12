name: mutsift_genescore
description: Finds a cohort's driver genes.
keywords: [cancer, driver, dnds]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - cohort: {type: file, description: 'A cohort file, or any file of mutations.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: 'The file that reference-builder wrote.'}
- - meta3: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - model: {type: file, description: 'The cohort''s stored model, or [] to fit here.'}
output:
  genes:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/genes.tsv: {type: file, description: 'The ranked genes.', pattern: genes.tsv}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/genes.json: {type: file, description: 'What was read and found.', pattern: genes.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - gene-score --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - gene-score --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
