include { quoted ; words } from '../options'

process MUTSIFT_SCOREEVAL {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-score-eval:0.2.0'

    input:
    tuple val(meta), path(scores, stageAs: 'inputs/scores/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(truth, stageAs: 'inputs/truth/*')

    output:
    tuple val(meta), path("${prefix}/evaluation"), emit: evaluation
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('score-eval --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--truth': truth]
    """
    score-eval \\
        ${quoted(scores)} \\
        --output "${prefix}/evaluation" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir -p "${prefix}/evaluation"
    touch "${prefix}/evaluation/summary.json"
    """
}
