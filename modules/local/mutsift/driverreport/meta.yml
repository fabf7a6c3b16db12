name: mutsift_driverreport
description: Joins the tools' results into one page.
keywords: [cancer, report, html]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - results: {type: file, description: 'The tables, folders and summaries of the other tools.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: The file that reference-builder wrote.}
output:
  report:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/report.html: {type: file, description: The report., pattern: report.html}
  multiqc:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/mutsift_mqc.json: {type: file, description: 'The headline figures, for MultiQC.', pattern: mutsift_mqc.json}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/summary.json: {type: file, description: 'The summaries, joined.', pattern: summary.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - driver-report --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - driver-report --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
