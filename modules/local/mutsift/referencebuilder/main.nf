include { words } from '../options'

process MUTSIFT_REFERENCEBUILDER {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-reference-builder:0.2.0'

    input:
    tuple val(meta), path(genome, stageAs: 'inputs/genome/*'), path(annotation, stageAs: 'inputs/annotation/*'), path(transcripts, stageAs: 'inputs/transcripts/*')

    output:
    tuple val(meta), path("${prefix}/reference.ref"), emit: reference
    tuple val(meta), path("${prefix}/reference.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('reference-builder --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--genome': genome, '--annotation': annotation, '--transcripts': transcripts]
    """
    reference-builder \\
        --output "${prefix}/reference.ref" \\
        --summary "${prefix}/reference.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}/reference.ref" "${prefix}/reference.json"
    """
}
