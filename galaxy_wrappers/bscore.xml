<tool id="mutsift_bscore" name="mutsift bscore" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>ranks mutations and calls drivers</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
        <import>model_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
@LINK_PANELS@
bscore
--reference '$reference'
@COHORT@
@MODEL@
@GENES@
@EFFECTS@
@FITTED_MODEL@
--level '$level'
$per_type
$per_type_if_several
$all_substitutions
#if $query
    --query '$query'
#end if
#if $calls.source == 'published'
    --thresholds published
#elif $calls.source == 'history'
    --thresholds '$calls.thresholds'
#end if
--output '$scores'
#if $also.patients
    --patients '$carriers'
#end if
#if $also.save_model
    --save-model '$fitted'
#end if
#if $also.recurrence_table
    --recurrence-table '$pooled_recurrence'
#end if
#if $also.recurrence.wanted == 'yes'
    --recurrence results
    $also.recurrence.svg
    #if $also.recurrence.gene_roles
        --gene-roles '$also.recurrence.gene_roles'
    #end if
#end if
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table"/>
    <inputs>
        <expand macro="mutations"/>
        <expand macro="reference"/>
        <expand macro="level"/>
        <expand macro="per_type"/>
        <param argument="--query" type="data" format="vcf,vcf_bgzip,bcf,@TABLES@" optional="true" label="Score these mutations against the cohort instead" help="Calls, coordinates or names. For one patient, mutsift patient-score says more."/>
        <expand macro="genes"/>
        <expand macro="flag" argument="--all-substitutions" label="List every possible change in the chosen genes, observed or not"/>
        <conditional name="calls">
            <param name="source" type="select" label="Call drivers by" help="B-score thresholds control no false discovery rate.">
                <option value="qvalue" selected="true">q-value</option>
                <option value="published">B-score, with the thresholds of Brown et al.</option>
                <option value="history">B-score, with thresholds from mutsift score-eval</option>
            </param>
            <when value="qvalue"/>
            <when value="published"/>
            <when value="history">
                <param argument="--thresholds" type="data" format="@TABLES@" label="Thresholds"/>
            </when>
        </conditional>
        <expand macro="effects"/>
        <expand macro="fitted_model"/>
        <expand macro="cohort_options"/>
        <expand macro="model_options"/>
        <section name="also" title="Further outputs">
            <expand macro="also_write" argument="--patients" label="Who carries each called driver"/>
            <expand macro="also_write" argument="--save-model" label="The fitted model" help="For mutsift patient-score, and to spare the other tools a fit."/>
            <expand macro="also_write" argument="--recurrence-table" label="Mutability by recurrence, over all genes" help="mutsift driver-report draws it."/>
            <conditional name="recurrence">
                <param name="wanted" argument="--recurrence" type="select" label="Full comparison of mutability with recurrence">
                    <option value="no" selected="true">No</option>
                    <option value="yes">Yes</option>
                </param>
                <when value="no"/>
                <when value="yes">
                    <param argument="--gene-roles" type="data" format="@TABLES@" optional="true" label="Table of gene and role"/>
                    <expand macro="svg"/>
                </when>
            </conditional>
            <expand macro="figure" label="the leading mutations and a Q-Q plot"/>
        </section>
    </inputs>
    <outputs>
        <data name="scores" format="tabular" label="${tool.name} on ${on_string}: ranked mutations"/>
        <expand macro="optional_table" name="carriers" label="patients" filter="also['patients']"/>
        <data name="fitted" format="zip" label="${tool.name} on ${on_string}: model">
            <filter>also['save_model']</filter>
        </data>
        <expand macro="optional_table" name="pooled_recurrence" label="recurrence" filter="also['recurrence_table']"/>
        <expand macro="folder_tables" label="recurrence tables">
            <filter>also['recurrence']['wanted'] == 'yes'</filter>
        </expand>
        <expand macro="folder_figures" label="recurrence figures" filter="also['recurrence']['wanted'] == 'yes'"/>
        <expand macro="model_outputs"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_cohort"/>
            <expand macro="test_output" name="scores" pattern="^all\tGENE58\t\w+\tp\.Y32F\tmissense\t.*\tdriver\b"/>
        </test>
        <test expect_num_outputs="7">
            <expand macro="test_cohort"/>
            <param name="per_type" value="true"/>
            <conditional name="genes">
                <param name="source" value="history"/>
                <param name="dataset" value="panel.txt" ftype="txt"/>
            </conditional>
            <param name="all_substitutions" value="true"/>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
            </section>
            <section name="also">
                <param name="patients" value="true"/>
                <param name="recurrence_table" value="true"/>
                <conditional name="recurrence">
                    <param name="wanted" value="yes"/>
                    <param name="gene_roles" value="planted.tsv" ftype="tabular"/>
                </conditional>
                <param name="figure_format" value="svg"/>
            </section>
            <expand macro="test_output" name="scores" pattern="^all\tGENE58\t\w+\tp\.Y32F\tmissense\t\S+\t87\t300\t">
                <has_text_matching expression="(?m)^colon\tGENE13\t\w+\t\S+\tmissense\t\S+\t0\t100\t"/>
                <not_has_text text="GENE04"/>
            </expand>
            <expand macro="test_output" name="carriers" pattern="^all\tP001\tcolon\tGENE58\t"/>
            <expand macro="test_output" name="pooled_recurrence" pattern="^all\tcodon\tall\tmissense\t3\+\t"/>
            <output_collection name="tables" type="list" count="5">
                <expand macro="test_element" name="recurrence" pattern="^all\tcodon\toncogene\t"/>
            </output_collection>
            <output_collection name="figures" type="list">
                <element name="roles.png" ftype="png">
                    <assert_contents>
                        <has_image_width min="500"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="test_output" name="figure" ftype="svg" pattern="GENE58"/>
        </test>
        <test expect_num_outputs="3">
            <expand macro="test_cohort"/>
            <param name="level" value="nucleotide"/>
            <param name="query" value="query.tsv" ftype="tabular"/>
            <conditional name="calls">
                <param name="source" value="published"/>
            </conditional>
            <section name="weights">
                <param name="gene_weight" value="snp"/>
                <param name="snps" value="vcf/V3.vcf" ftype="vcf"/>
                <param name="snp_window" value="0"/>
            </section>
            <expand macro="test_output" name="scores" pattern="^all\tGENE01\t\w+\tp\.P178S\t.*\t893\tC\tT\t.*\tpassenger\b"/>
            <expand macro="test_output" name="gene_weights" pattern="^all\tGENE01\t\w+\t1212\t0\t">
                <has_text_matching expression="(?m)^all\tGENE02\t\w+\t1200\t1\t"/>
            </expand>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <expand macro="test_cohort"/>
            <conditional name="calls">
                <param name="source" value="history"/>
                <param name="thresholds" value="samples.tsv" ftype="tabular"/>
            </conditional>
            <assert_stderr>
                <has_text_matching expression="Error: .*log10_bscore"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Ranks a cohort's mutations by how much more they recur than background mutation explains, and calls
drivers. It needs no training labels and no list of cancer genes.

@COHORT_HELP@

**Output**

The strongest evidence comes first. The main columns are:

========================== ==================================================================
Column                     Meaning
========================== ==================================================================
``group``                  ``all``, or a cancer type
``gene``, ``mutation``     Such as BRAF and ``p.V600E``
``observed``, ``patients`` Patients with the change, and patients sequenced there
``mutability``             The chance of the change in one patient, without selection
``bscore``                 The binomial chance of at least ``observed``, as in Brown et al.
``expected``               Patients expected under a background fitted to the cohort
``driver_probability``     The chance that the change is a driver in a patient who has it
``qvalue``                 The false discovery rate at which this change is called
``selection``              An estimate of the observed over the expected rate
``call``                   ``driver`` (q < 0.05), ``potential_driver`` (q < 0.25) or
                           ``not_significant``
========================== ==================================================================

**Limits**

``not_significant`` does not mean passenger: in a small cohort a true driver cannot reach
significance. To judge a few patients, save a large cohort's model and give it to *mutsift
patient-score*. Profiles and gene weights change ``mutability`` and ``bscore``, but not ``qvalue``.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
