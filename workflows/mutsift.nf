include { MUTSIFT_BSCORE                          } from '../modules/local/mutsift/bscore'
include { MUTSIFT_BSCORE as SCORE_QUERY           } from '../modules/local/mutsift/bscore'
include { MUTSIFT_BSCORE as SCORE_TRUTH           } from '../modules/local/mutsift/bscore'
include { MUTSIFT_COHORTBUILDER as READ_BATCH     } from '../modules/local/mutsift/cohortbuilder'
include { MUTSIFT_COHORTBUILDER as MERGE_BATCHES  } from '../modules/local/mutsift/cohortbuilder'
include { MUTSIFT_DRIVERREPORT                    } from '../modules/local/mutsift/driverreport'
include { MUTSIFT_EFFECTBUILDER                   } from '../modules/local/mutsift/effectbuilder'
include { MUTSIFT_ENTROPYSCORE                    } from '../modules/local/mutsift/entropyscore'
include { MUTSIFT_GENESCORE                       } from '../modules/local/mutsift/genescore'
include { MUTSIFT_GEVFIT                          } from '../modules/local/mutsift/gevfit'
include { MUTSIFT_GROUPCOMPARE                    } from '../modules/local/mutsift/groupcompare'
include { MUTSIFT_MUTABILITYCALC                  } from '../modules/local/mutsift/mutabilitycalc'
include { MUTSIFT_PATIENTSCORE                    } from '../modules/local/mutsift/patientscore'
include { MUTSIFT_PROFILEBUILDER                  } from '../modules/local/mutsift/profilebuilder'
include { MUTSIFT_REFERENCEBUILDER                } from '../modules/local/mutsift/referencebuilder'
include { MUTSIFT_SCOREEVAL                       } from '../modules/local/mutsift/scoreeval'
include { fileOrNone ; isSet ; listed ; stageable } from './parameters'

// A module's input of optional files, from the parameters of these names.
def given(names) {
    [[:]] + names.collect { name -> fileOrNone(params[name]) }
}

workflow MUTSIFT {
    take:
    ch_batches // [meta, files, the sample sheet's row for each file]

    main:
    if (params.reference) {
        ch_reference = channel.value([[id: 'reference'], fileOrNone(params.reference)])
    }
    else {
        MUTSIFT_REFERENCEBUILDER([[id: 'reference']] + given(['genome', 'annotation', 'transcripts']).tail())
        ch_reference = MUTSIFT_REFERENCEBUILDER.out.reference
    }

    READ_BATCH(ch_batches, ch_reference, [[:], [], [], []], true)
    // Sorted, because batches finish in any order, and -resume must see the same task.
    ch_read = READ_BATCH.out.cohort
        .toSortedList { first, second -> first[0].id <=> second[0].id }
        .map { batches -> [[id: 'cohort'], batches.collect { batch -> batch[1] }, batches.collect { [:] }] }
    def panels = listed(params.panel).collect { panel -> stageable(file(panel, glob: false)) }
    MERGE_BATCHES(ch_read, ch_reference, [[:], fileOrNone(params.samples), panels, fileOrNone(params.exclude_sites)], false)
    ch_cohort = MERGE_BATCHES.out.cohort

    ch_effects = channel.value(given(['effects']))
    if (params.effect_table) {
        MUTSIFT_EFFECTBUILDER([[id: 'effects'], fileOrNone(params.effect_table)], ch_reference)
        ch_effects = MUTSIFT_EFFECTBUILDER.out.effects
    }

    // The one fit. Every later step reads its model.
    def rates = given(['rate_profile', 'snps', 'covariates'])
    MUTSIFT_BSCORE(ch_cohort, ch_reference, rates, given(['thresholds']) + [[]], ch_effects.map { input -> input + [[]] })
    ch_model = MUTSIFT_BSCORE.out.model
    MUTSIFT_PROFILEBUILDER(ch_cohort, ch_reference)
    MUTSIFT_GENESCORE(ch_cohort, ch_reference, ch_model)
    MUTSIFT_ENTROPYSCORE(ch_cohort, ch_reference, given(['drivers', 'labels', 'models']), ch_model)
    MUTSIFT_GEVFIT(ch_cohort, ch_reference, given(['drivers']), ch_model)

    ch_comparison = channel.empty()
    if (params.compare) {
        MUTSIFT_GROUPCOMPARE(ch_cohort, ch_reference, ch_model)
        ch_comparison = MUTSIFT_GROUPCOMPARE.out.comparison.mix(MUTSIFT_GROUPCOMPARE.out.summary)
    }
    if (params.patient) {
        MUTSIFT_PATIENTSCORE([[id: 'patient'], [fileOrNone(params.patient)]], ch_model, given(['patient_reference', 'exclude_sites']))
    }
    def no_rates = [[:], [], [], []]
    ch_fitted = ch_model.map { meta, model -> [meta, [], model] }
    if (isSet(params.mutability) || params.mutability_genes) {
        MUTSIFT_MUTABILITYCALC(ch_cohort, ch_reference, rates, given(['mutability_genes']))
    }
    if (params.query) {
        SCORE_QUERY(ch_cohort, ch_reference, no_rates, given(['thresholds', 'query']), ch_fitted)
    }
    if (params.truth) {
        SCORE_TRUTH(ch_cohort, ch_reference, no_rates, given(['thresholds', 'truth']), ch_fitted)
        MUTSIFT_SCOREEVAL(SCORE_TRUTH.out.scores, ch_reference, given(['truth']))
    }

    ch_results = ch_cohort
        .mix(
            MERGE_BATCHES.out.unscored,
            MERGE_BATCHES.out.summary,
            MUTSIFT_PROFILEBUILDER.out.profile,
            MUTSIFT_PROFILEBUILDER.out.summary,
            MUTSIFT_GENESCORE.out.genes,
            MUTSIFT_GENESCORE.out.summary,
            ch_model,
            ch_comparison,
            MUTSIFT_BSCORE.out.scores,
            MUTSIFT_BSCORE.out.patients,
            MUTSIFT_BSCORE.out.recurrence,
            MUTSIFT_BSCORE.out.weights,
            MUTSIFT_BSCORE.out.summary,
            MUTSIFT_ENTROPYSCORE.out.entropy,
            MUTSIFT_ENTROPYSCORE.out.comparisons,
            MUTSIFT_ENTROPYSCORE.out.distributions,
            MUTSIFT_ENTROPYSCORE.out.summary,
            MUTSIFT_GEVFIT.out.fits,
            MUTSIFT_GEVFIT.out.summary,
        )
        .groupTuple()
        .map { meta, results -> [meta, results.toSorted { result -> result.name }] }
    MUTSIFT_DRIVERREPORT(ch_results, ch_reference)
}
