include { quoted ; words } from '../options'

process MUTSIFT_COHORTBUILDER {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-cohort-builder:0.2.0'

    input:
    tuple val(meta), path(mutations, stageAs: 'inputs/mutations/file?', arity: '1..*'), val(rows)
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(samples, stageAs: 'inputs/samples/*'), path(panel, stageAs: 'inputs/panels/*'), path(exclude_sites, stageAs: 'inputs/excluded/*')
    val is_batch

    output:
    tuple val(meta), path("${prefix}/cohort.parquet"), emit: cohort
    tuple val(meta), path("${prefix}/unscored.tsv"), emit: unscored, optional: true
    tuple val(meta), path("${prefix}/cohort.json"), emit: summary, optional: true
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('cohort-builder --version'), topic: versions, emit: versions_mutsift

    when:
    task.ext.when == null || task.ext.when

    script:
    prefix = task.ext.prefix ?: meta.id
    def args = task.ext.args ?: ''
    def files = [
        '--reference': reference,
        '--samples': samples,
        '--panel': panel,
        '--exclude-sites': exclude_sites,
    ]
    def mode = is_batch ? '--batch' : "--unscored '${prefix}/unscored.tsv' --summary '${prefix}/cohort.json'"
    def cells = [mutations, rows].transpose().collectMany { staged, row -> [staged, row.sample, row.cancer_type, row.name] }
    def table = cells.collect { cell -> quoted('"' + (cell ?: '').toString().replace('"', '""') + '"') }
    """
    printf '%s\\t%s\\t%s\\t%s\\n' path sample cancer_type name ${table.join(' ')} > inputs.tsv
    cohort-builder \\
        --inputs inputs.tsv \\
        --output "${prefix}/cohort.parquet" \\
        ${mode} \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    cd "${prefix}"
    touch cohort.parquet ${is_batch ? '' : 'unscored.tsv cohort.json'}
    cd ..
    """
}
