include { quoted ; words } from '../options'

process MUTSIFT_MUTABILITYCALC {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-mutability-calc:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(profile, stageAs: 'inputs/profile/*'), path(snps, stageAs: 'inputs/snps/*'), path(covariates, stageAs: 'inputs/covariates/*')
    tuple val(meta4), path(genes, stageAs: 'inputs/genes/*')

    output:
    tuple val(meta), path("${prefix}/mutability.tsv.gz"), emit: mutability
    tuple val(meta), path("${prefix}/mutability.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('mutability-calc --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = [
        '--reference': reference,
        '--profile': profile,
        '--snps': snps,
        '--covariates': covariates,
        '--genes': genes,
    ]
    """
    mutability-calc \\
        ${quoted(cohort)} \\
        --output "${prefix}/mutability.tsv.gz" \\
        --summary "${prefix}/mutability.json" \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    gzip < /dev/null > "${prefix}/mutability.tsv.gz"
    touch "${prefix}/mutability.json"
    """
}
