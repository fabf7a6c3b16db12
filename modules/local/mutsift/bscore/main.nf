include { quoted ; words } from '../options'

process MUTSIFT_BSCORE {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/../../../../environment.yml"
    container 'mutsift-bscore:0.2.0'

    input:
    tuple val(meta), path(cohort, stageAs: 'inputs/cohort/*')
    tuple val(meta2), path(reference, stageAs: 'inputs/reference/*')
    tuple val(meta3), path(profile, stageAs: 'inputs/profile/*'), path(snps, stageAs: 'inputs/snps/*'), path(covariates, stageAs: 'inputs/covariates/*')
    tuple val(meta4), path(thresholds, stageAs: 'inputs/thresholds/*'), path(query, stageAs: 'inputs/query/*')
    tuple val(meta5), path(effects, stageAs: 'inputs/effects/*'), path(model, stageAs: 'inputs/model/*')

    output:
    tuple val(meta), path("${prefix}/bscore.tsv"), emit: scores
    tuple val(meta), path("${prefix}/patients.tsv"), emit: patients
    tuple val(meta), path("${prefix}/model.mutsift"), emit: model, optional: true
    tuple val(meta), path("${prefix}/recurrence.tsv"), emit: recurrence, optional: true
    tuple val(meta), path("${prefix}/gene_weights.tsv"), emit: weights, optional: true
    tuple val(meta), path("${prefix}/bscore.json"), emit: summary
    tuple val(meta), path("extras/*"), emit: extras, optional: true
    tuple val("${task.process}"), val('mutsift'), eval('bscore --version'), topic: versions, emit: versions_mutsift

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
        '--thresholds': thresholds,
        '--query': query,
        '--effects': effects,
        '--model': model,
    ]
    def recurrence = query ? '' : "--recurrence-table '${prefix}/recurrence.tsv'"
    def saved = model ? '' : "--save-model '${prefix}/model.mutsift'"
    def weights = snps || task.ext.options?.get('--gene-weight') ? "--weights-out '${prefix}/gene_weights.tsv'" : ''
    """
    bscore \\
        ${quoted(cohort)} \\
        --output "${prefix}/bscore.tsv" \\
        --patients "${prefix}/patients.tsv" \\
        --summary "${prefix}/bscore.json" \\
        ${recurrence} ${weights} ${saved} \\
        --threads ${task.cpus} \\
        ${words(task.ext.options, files)} \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: meta.id
    """
    mkdir "${prefix}"
    touch "${prefix}"/{bscore.tsv,patients.tsv,model.mutsift,recurrence.tsv,bscore.json}
    """
}
