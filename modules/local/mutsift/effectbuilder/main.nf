include { words } from '../options'

process MUTSIFT_EFFECTBUILDER {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-effect-builder:0.2.0'

    input:
    tuple val(meta), path(table, stageAs: 'inputs/table/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')

    output:
    tuple val(meta), path("${prefix}/effects.arrow"), emit: effects
    tuple val(meta), path("${prefix}/effects.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('effect-builder --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--table': table]
    """
    effect-builder \\
        --output "${prefix}/effects.arrow" \\
        --summary "${prefix}/effects.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}"/{effects.arrow,effects.json}
    """
}
