name: mutsift_gevfit
description: Fits the tail of driver frequencies, and estimates selection coefficients.
keywords: [cancer, extreme values, selection]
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
  - drivers: {type: file, description: 'Known drivers, or [].'}
- - meta4: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - model: {type: file, description: 'The cohort''s stored model, or [] to fit here.'}
output:
  fits:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/gev: {type: directory, description: Tables and figures of the fits., pattern: gev}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/gev.json: {type: file, description: What was read and found., pattern: gev.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - gev-fit --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - gev-fit --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
