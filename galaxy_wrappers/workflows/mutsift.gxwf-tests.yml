- doc: A MAF and two VCFs, each a cancer type, under names that a shell would act on.
  job:
    mutations:
      class: Collection
      collection_type: list
      elements:
        - class: File
          identifier: Bo's "big" $(id).maf
          path: ../test-data/cohort.maf
          filetype: tabular
        - class: File
          identifier: small.1.vcf
          path: ../test-data/vcf/V1.vcf
          filetype: vcf
        - class: File
          identifier: small.2.vcf
          path: ../test-data/vcf/V2.vcf
          filetype: vcf
    genome:
      class: File
      path: ../test-data/genome.fa
      filetype: fasta
    annotation:
      class: File
      path: ../test-data/annotation.gtf
      filetype: gtf
    each dataset is a cancer type: true
    known drivers:
      class: File
      path: ../test-data/drivers.txt
      filetype: txt
  outputs:
    genes:
      asserts:
        - that: has_text_matching
          expression: '\nall\tGENE58\t.*\tdriver\toncogene'
    bscore:
      asserts:
        - that: has_text_matching
          expression: '\nall\tGENE58\t\w+\tp\.Y32F\tmissense\t\S+\t\d+\t296\t.*\tdriver\b'
        - that: has_text_matching
          expression: '\nBo''s "big" \$\(id\)\tGENE58\t'
    entropy:
      asserts:
        - that: has_text_matching
          expression: '\nall\tGENE58\t\w+\t32\tY\t.*\tdriver\t'
    gev:
      element_tests:
        groups:
          asserts:
            - that: has_text_matching
              expression: '\nall\t296\t.*\theavy\t'
    summary:
      asserts:
        - that: has_text
          text: '"small": 2'
    report:
      asserts:
        - that: has_text
          text: p.Y32F
        - that: has_text
          text: Extreme values
