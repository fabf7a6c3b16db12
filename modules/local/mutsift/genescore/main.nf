include { quoted ; words } from '../options'

process MUTSIFT_GENESCORE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-gene-score:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}/genes.tsv"), emit: genes
    tuple val(meta), path("${prefix}/genes.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('gene-score --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference, '--model': model]
    """
    gene-score \\
        ${quoted(cohort)} \\
        --output "${prefix}/genes.tsv" \\
        --summary "${prefix}/genes.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}"/{genes.tsv,genes.json}
    """
}
