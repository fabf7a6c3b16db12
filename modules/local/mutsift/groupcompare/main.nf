include { quoted ; words } from '../options'

process MUTSIFT_GROUPCOMPARE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-group-compare:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}/comparison.tsv"), emit: comparison
    tuple val(meta), path("${prefix}/comparison.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('group-compare --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--model': model]
    """
    group-compare \\
        ${quoted(cohort)} \\
        --output "${prefix}/comparison.tsv" \\
        --summary "${prefix}/comparison.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}"/{comparison.tsv,comparison.json}
    """
}
