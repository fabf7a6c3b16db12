name: mutsift_entropyscore
description: Scores the likeliness and entropy of recurrently mutated codons.
keywords: [cancer, entropy, codon]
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
  - labels: {type: file, description: 'Sets of codons to compare, or [].'}
  - models: {type: file, description: 'Background models, or [].'}
- - meta4: {type: map, description: 'Facts about the input, such as [id: ''cohort''].'}
  - model: {type: file, description: 'The cohort''s stored model, or [] to fit here.'}
output:
  entropy:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/entropy.tsv: {type: file, description: The scored codons., pattern: entropy.tsv}
  comparisons:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/entropy_comparisons.tsv: {type: file, description: A test for each pair of sets., pattern: entropy_comparisons.tsv}
  distributions:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/entropy_distributions.tsv: {type: file, description: Each set's Z-score quartiles., pattern: entropy_distributions.tsv}
  summary:
  - - meta: {type: map, description: That of the first input.}
    - ${prefix}/entropy.json: {type: file, description: What was read and found., pattern: entropy.json}
  extras:
  - - meta: {type: map, description: That of the first input.}
    - extras/*: {type: file, description: Whatever ext.args writes into extras/., pattern: extras/*}
  versions_mutsift:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - entropy-score --version: {type: eval, description: Its version.}
topics:
  versions:
  - - ${task.process}: {type: string, description: The process.}
    - mutsift: {type: string, description: The tool.}
    - entropy-score --version: {type: eval, description: Its version.}
authors: [The mutsift authors]
maintainers: [The mutsift authors]
