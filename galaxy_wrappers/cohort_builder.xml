<tool id="mutsift_cohort_builder" name="mutsift cohort-builder" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>reads mutation files into one cohort</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
#set $mutations = $calls.mutations if $calls.source == 'datasets' else $calls.grouped
@LINK_PANELS@
cohort-builder
--reference '$reference'
@COHORT@
--output '$cohort'
#if $also.annotated
    --annotated '$annotated_mutations'
#end if
#if $also.skipped
    --skipped '$skipped_rows'
#end if
#if $also.sample_counts
    --sample-counts '$counts'
#end if
#if $also.unscored
    --unscored '$unscored_changes'
#end if
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table" mutations="$calls.mutations if $calls.source == 'datasets' else $calls.grouped"/>
    <inputs>
        <conditional name="calls">
            <param name="source" type="select" label="The mutations are in">
                <option value="datasets" selected="true">Datasets, or a list of them</option>
                <option value="grouped">A list of lists, one for each cancer type</option>
            </param>
            <when value="datasets">
                <expand macro="mutations"/>
            </when>
            <when value="grouped">
                <param name="grouped" type="data_collection" collection_type="list:list" format="@MUTATION_FORMATS@" label="Somatic mutations by cancer type" help="The name of each inner list is its cancer type."/>
            </when>
        </conditional>
        <expand macro="reference"/>
        <expand macro="cohort_options" expanded="true"/>
        <section name="also" title="Further outputs">
            <expand macro="also_write" argument="--annotated" label="Each sample's annotated mutations"/>
            <expand macro="also_write" argument="--skipped" label="Each skipped row and the reason"/>
            <expand macro="also_write" argument="--sample-counts" label="Each sample's counts"/>
            <expand macro="also_write" argument="--unscored" label="What recurs but cannot be scored, such as promoter mutations"/>
            <expand macro="figure" label="the mutations in each sample"/>
        </section>
    </inputs>
    <outputs>
        <data name="cohort" format="parquet" label="${tool.name} on ${on_string}: cohort"/>
        <expand macro="optional_table" name="annotated_mutations" label="annotated mutations" filter="also['annotated']"/>
        <expand macro="optional_table" name="skipped_rows" label="skipped rows" filter="also['skipped']"/>
        <expand macro="optional_table" name="counts" label="sample counts" filter="also['sample_counts']"/>
        <expand macro="optional_table" name="unscored_changes" label="unscored changes" filter="also['unscored']"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="calls">
                <param name="source" value="datasets"/>
                <param name="mutations" value="cohort.maf" ftype="tabular"/>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <output name="cohort" ftype="parquet">
                <assert_contents>
                    <has_size min="10k"/>
                </assert_contents>
            </output>
            <expand macro="test_output" name="summary" ftype="json" pattern='"rows_used": 3745,'>
                <has_text text='"patients": 294,'/>
            </expand>
        </test>
        <!-- A filter of 0 must be passed on, not taken for an empty field. -->
        <test expect_num_outputs="5">
            <conditional name="calls">
                <param name="source" value="datasets"/>
                <param name="mutations" value="cohort.maf" ftype="tabular"/>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
                <param name="one_sample" value="true"/>
                <param name="exome" value="true"/>
            </section>
            <section name="filters">
                <repeat name="allowed">
                    <param name="allow_filter" value="weak_evidence"/>
                </repeat>
                <param name="min_vaf" value="0.1"/>
                <param name="max_population_af" value="0"/>
                <param name="exclude_sites" value="query.tsv" ftype="tabular"/>
                <param name="max_mutations" value="1000"/>
                <param name="keep" value="duplicates,snps"/>
            </section>
            <section name="also">
                <param name="skipped" value="true"/>
                <param name="unscored" value="true"/>
                <param name="figure_format" value="svg"/>
            </section>
            <expand macro="test_output" name="skipped_rows" pattern="^cohort\.maf\t\d+\tlow_vaf\t">
                <has_text text="excluded_site"/>
                <has_text text="not_primary_sample"/>
                <not_has_text text="failed_filter"/>
            </expand>
            <expand macro="test_output" name="unscored_changes" pattern="^all\tGENE58\tg\.\S+\toutside_genes\tupstream\t"/>
            <expand macro="test_output" name="figure" ftype="svg" pattern="&lt;svg"/>
            <expand macro="test_output" name="summary" ftype="json" pattern='"keep": \[\s+"duplicates",\s+"snps"'>
                <has_text text='"max_population_af": 0.0'/>
                <has_text text='"max_mutations": 1000'/>
                <has_text text='"exome": true'/>
            </expand>
        </test>
        <!-- The names in a collection, and that of a column, arrive as text. -->
        <test expect_num_outputs="5">
            <conditional name="calls">
                <param name="source" value="grouped"/>
                <param name="grouped">
                    <collection type="list:list">
                        <element name="&quot;rare&quot; $(id)">
                            <collection type="list">
                                <element name="Bo's &quot;1st&quot; $(id) `id` #1 Müller.vcf" value="Bo's $(id).vcf" ftype="vcf"/>
                                <element name="it's $(id).vcf" value="vcf/V1.vcf" ftype="vcf"/>
                            </collection>
                        </element>
                        <element name="lung">
                            <collection type="list">
                                <element name="pair.vcf" value="unmarked.vcf" ftype="vcf"/>
                            </collection>
                        </element>
                    </collection>
                </param>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <section name="samples">
                <repeat name="tumors">
                    <param name="tumor_sample" value="Ann's &quot;biopsy&quot; $(id)"/>
                </repeat>
            </section>
            <section name="also">
                <param name="annotated" value="true"/>
                <param name="skipped" value="true"/>
                <param name="sample_counts" value="true"/>
            </section>
            <expand macro="test_output" name="annotated_mutations" pattern="^Ann's &quot;biopsy&quot; \$\(id\)\t.*\tlung\tGENE58\t\w+\tp\.Y32F\t"/>
            <expand macro="test_output" name="skipped_rows" pattern="^it's \$\(id\)\.vcf\t18\tfailed_filter\tV1\t"/>
            <expand macro="test_output" name="counts" pattern="^Bo's &quot;1st&quot; \$\(id\) `id` #1 Müller\t">
                <has_n_lines n="4"/>
            </expand>
            <expand macro="test_output" name="summary" ftype="json" pattern='"\\"rare\\" \$\(id\)": 2'/>
        </test>
        <!-- So do the names of datasets, by which the sheet finds its samples and panels. -->
        <test expect_num_outputs="3">
            <conditional name="calls">
                <param name="source" value="datasets"/>
                <param name="mutations" value="vcf/V1.vcf,Bo's $(id).vcf" ftype="vcf"/>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <section name="samples">
                <param name="sheet" value="panel_samples.tsv" ftype="tabular"/>
                <param name="by_name" value="true"/>
                <param name="panel" value="panel.txt,drivers.txt" ftype="txt"/>
            </section>
            <section name="also">
                <param name="sample_counts" value="true"/>
            </section>
            <expand macro="test_output" name="counts" pattern="^Bo's \$\(id\)\.vcf\t.*\tpanel\.txt\t1\t1\t">
                <has_text_matching expression="(?m)^V1\.vcf\t.*\tdrivers\.txt\t5\t"/>
            </expand>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="calls">
                <param name="source" value="datasets"/>
                <param name="mutations" value="unmarked.vcf" ftype="vcf"/>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <section name="samples">
                <repeat name="tumors">
                    <param name="tumor_sample" value="biopsy"/>
                </repeat>
            </section>
            <assert_stderr>
                <has_text_matching expression="Error: --tumor-sample biopsy is no column"/>
            </assert_stderr>
        </test>
        <!-- The sheet's panel is a file in the job's folder, which must not be opened. -->
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="calls">
                <param name="source" value="datasets"/>
                <param name="mutations" value="vcf/V1.vcf" ftype="vcf"/>
            </conditional>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <section name="samples">
                <param name="sheet" value="path_samples.tsv" ftype="tabular"/>
            </section>
            <assert_stderr>
                <has_text_matching expression="Error: .*panel \./inputs\.tsv .*given with --panel"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Reads any mix of mutation files, checks them against the genome, and writes one cohort that every
other mutsift tool takes in their place, with identical results. Given several cohorts, it merges them.

A patient's samples are united, and a change counts once for each patient. Failed calls, germline
calls, duplicate samples and cell lines are dropped. The job stops if over 10% of the reference
alleles differ from the genome, which means that the calls are on another build.

@COHORT_HELP@

**A sample sheet**

::

    sample   patient  cancer_type
    P001-T1  P001     colon
    P001-T2  P001     colon
    P002-T1  P002     lung

Its samples count even without a mutation, and all others are left out.

**Limits**

Only changes in coding sequence and at splice sites are scored. Others that recur are listed under
*Further outputs*.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
