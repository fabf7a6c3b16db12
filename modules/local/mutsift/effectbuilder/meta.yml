name: mutsift_effectbuilder
description: Turns a table of predicted protein effects into a file for one reference.
keywords: [protein, missense, AlphaMissense]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - table: {type: file, description: 'AlphaMissense''s or ESM1b''s scores, or a table of gene, mutation and score.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: 'The file that reference-builder wrote.'}
output:
  effects:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/effects.arrow: {type: file, description: 'The effects.', pattern: effects.arrow}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/effects.json: {type: file, description: 'What was read and found.', pattern: effects.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - effect-builder --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - effect-builder --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
