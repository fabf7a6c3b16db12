include { quoted ; words } from '../options'

process MUTSIFT_PATIENTSCORE {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-patient-score:0.2.0'

    input:
    tuple val(meta), path(variants, stageAs: 'inputs/variants/*', arity: '1..*')
    tuple val(meta2), path(model, stageAs: 'inputs/model/*')
    tuple val(meta3), path(reference, stageAs: 'inputs/reference/*'), path(exclude_sites, stageAs: 'inputs/exclude_sites/*')

    output:
    tuple val(meta), path("${prefix}/patient.tsv"), emit: scores
    tuple val(meta), path("${prefix}/patient.html"), emit: page
    tuple val(meta), path("${prefix}/patient.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('patient-score --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--model': model, '--reference': reference, '--exclude-sites': exclude_sites]
    """
    patient-score \\
        ${variants.collect { each -> quoted(each) }.join(' ')} \\
        --output "${prefix}/patient.tsv" \\
        --html "${prefix}/patient.html" \\
        --summary "${prefix}/patient.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}"/{patient.tsv,patient.html,patient.json}
    """
}
