name: mutsift_profilebuilder
description: Measures the mutation rate of each trinucleotide channel.
keywords: [cancer, profile, trinucleotide]
tools:
- mutsift:
    description: Finds the driver genes and mutations of a cancer cohort.
    licence: [MIT]
input:
- - meta: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - cohort: {type: file, description: 'A cohort file, or any file of mutations.'}
- - meta2: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - reference: {type: file, description: The file that reference-builder wrote.}
output:
  profile:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/profile.tsv: {type: file, description: 'Rates, pooled and for each cancer type.', pattern: profile.tsv}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/profile.json: {type: file, description: What was read and found., pattern: profile.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - profile-builder --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - profile-builder --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
