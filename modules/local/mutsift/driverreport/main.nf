include { quoted ; words } from '../options'

process MUTSIFT_DRIVERREPORT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-driver-report:0.2.0'

    input:
    tuple val(meta), path(results, stageAs: 'inputs/results/*', arity: '1..*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')

    output:
    tuple val(meta), path("${prefix}/report.html"), emit: report
    tuple val(meta), path("${prefix}/mutsift_mqc.json"), emit: multiqc
    tuple val(meta), path("${prefix}/summary.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('driver-report --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = ['--reference': reference]
    """
    driver-report \\
        ${results.collect { result -> quoted(result) }.join(' ')} \\
        --output "${prefix}/report.html" \\
        --multiqc "${prefix}/mutsift_mqc.json" \\
        --summary "${prefix}/summary.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}/report.html" "${prefix}/mutsift_mqc.json" "${prefix}/summary.json"
    """
}
