name: mutsift_referencebuilder
description: Builds the coding index from a genome and its annotation.
keywords: [cancer, genome, annotation]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - genome: {type: file, description: FASTA or 2bit.}
  - annotation: {type: file, description: GTF or GFF3.}
  - transcripts: {type: file, description: 'Transcript IDs to prefer, or [].'}
output:
  reference:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/reference.ref: {type: file, description: The reference., pattern: reference.ref}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/reference.json: {type: file, description: What was read and found., pattern: reference.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - reference-builder --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - reference-builder --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
