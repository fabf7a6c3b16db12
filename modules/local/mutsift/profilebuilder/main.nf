include { quoted ; words } from '../options'

process MUTSIFT_PROFILEBUILDER {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-profile-builder:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')

    output:
    tuple val(meta), path("${prefix}/profile.tsv"), emit: profile
    tuple val(meta), path("${prefix}/profile.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('profile-builder --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference]
    """
    profile-builder \\
        ${quoted(cohort)} \\
        --output "${prefix}/profile.tsv" \\
        --summary "${prefix}/profile.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}/profile.tsv" "${prefix}/profile.json"
    """
}
