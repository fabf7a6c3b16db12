name: mutsift_patientscore
description: Says which of a patient's variants are drivers.
keywords: [cancer, driver, patient]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - variants: {type: file, description: 'Somatic calls, such as nf-core/sarek''s VCF, or a list of names.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - model: {type: file, description: 'The model that bscore or mutsift run wrote.'}
- - meta3: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: 'The patient''s reference if it is not the model''s, or [].'}
  - exclude_sites: {type: file, description: 'Sites to skip, or [].'}
output:
  scores:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/patient.tsv: {type: file, description: 'A row for each variant.', pattern: patient.tsv}
  page:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/patient.html: {type: file, description: 'One page for each sample.', pattern: patient.html}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/patient.json: {type: file, description: 'What was read and found.', pattern: patient.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - patient-score --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - patient-score --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
