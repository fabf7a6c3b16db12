name: mutsift_mutabilitycalc
description: Lists every possible change with its background probability.
keywords: [cancer, mutability, background]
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
  - genes: {type: file, description: 'The genes to list, or [].'}
output:
  mutability:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/mutability.tsv.gz: {type: file, description: A row for each change., pattern: mutability.tsv.gz}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/mutability.json: {type: file, description: What was read and found., pattern: mutability.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - mutability-calc --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - mutability-calc --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
