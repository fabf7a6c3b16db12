name: mutsift_scoreeval
description: Measures how well scores tell drivers from passengers.
keywords: [cancer, evaluation, auroc]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - scores: {type: file, description: A table of scored mutations.}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: 'A reference to translate coordinates with, or [].'}
- - meta3: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - truth: {type: file, description: Labelled mutations.}
output:
  evaluation:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/evaluation: {type: directory, description: 'Tables, figures and the summary.', pattern: evaluation}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - score-eval --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - score-eval --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
