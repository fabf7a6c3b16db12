include { quoted ; words } from '../options'

process MUTSIFT_GEVFIT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-gev-fit:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(drivers, stageAs: 'inputs/drivers/*')
    tuple val(meta4), path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}/gev"), emit: fits
    tuple val(meta), path("${prefix}/gev.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('gev-fit --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--model': model, '--drivers': drivers]
    """
    gev-fit \\
        ${quoted(cohort)} \\
        --output "${prefix}/gev" \\
        --summary "${prefix}/gev.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir -p "${prefix}/gev"
    touch "${prefix}"/{gev/fit.tsv,gev/selection.tsv,gev.json}
    """
}
