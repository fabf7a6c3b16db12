name: mutsift_cohortbuilder
description: Reads mutation files, or merges batches, into a cohort file.
keywords: [cancer, maf, vcf]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - mutations: {type: file, description: 'Mutation files, folders of them, or cohort files.'}
  - rows: {type: list, description: 'A map for each, with any of sample, cancer_type and name (its real
        path).'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: The file that reference-builder wrote.}
- - meta3: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - samples: {type: file, description: 'The sheet that defines the cohort, or [].'}
  - panel: {type: file, description: 'What was sequenced, or [].'}
  - exclude_sites: {type: file, description: 'Sites to skip, or [].'}
- is_batch: {type: boolean, description: 'Only read the files, and leave the rules to the merge.'}
output:
  cohort:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/cohort.parquet: {type: file, description: The cohort or batch., pattern: cohort.parquet}
  unscored:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/unscored.tsv: {type: file, description: Recurrent indels and multi-base changes., pattern: unscored.tsv}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/cohort.json: {type: file, description: What was read and skipped., pattern: cohort.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - cohort-builder --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - cohort-builder --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
