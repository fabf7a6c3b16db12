include { quoted ; words } from '../options'

process MUTSIFT_ENTROPYSCORE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-entropy-score:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(drivers, stageAs: 'inputs/drivers/*'), path(labels, stageAs: 'inputs/labels/*'), path(models, stageAs: 'inputs/models/*')
    tuple val(meta4), path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}/entropy.tsv"), emit: entropy
    tuple val(meta), path("${prefix}/entropy_comparisons.tsv"), emit: comparisons, optional: true
    tuple val(meta), path("${prefix}/entropy_distributions.tsv"), emit: distributions, optional: true
    tuple val(meta), path("${prefix}/entropy.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('entropy-score --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--model': model, '--drivers': drivers, '--labels': labels, '--models': models]
    def has_sets = drivers || labels || task.ext.options?.get('--drivers')
    def sets = "--comparisons '${prefix}/entropy_comparisons.tsv' --distributions '${prefix}/entropy_distributions.tsv'"
    """
    entropy-score \\
        ${quoted(cohort)} \\
        --output "${prefix}/entropy.tsv" \\
        --summary "${prefix}/entropy.json" \\
        ${has_sets ? sets : ''} \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}/entropy.tsv" "${prefix}/entropy.json"
    """
}
