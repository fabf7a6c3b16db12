<tool id="mutsift_group_compare" name="mutsift group-compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>compares groups of patients in their drivers</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
@LINK_PANELS@
group-compare
--reference '$reference'
@COHORT@
--by '$by'
#for $column in $fixed
    --adjust '$column.adjust'
#end for
@GENES@
@FITTED_MODEL@
--output '$comparison'
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table"/>
    <inputs>
        <expand macro="mutations"/>
        <expand macro="reference"/>
        <expand macro="text" argument="--by" optional="false" label="Column that makes the groups" help="A column of the sample sheet, or cancer_type."/>
        <repeat name="fixed" title="Column to hold fixed">
            <expand macro="text" argument="--adjust" optional="false" label="Column" help="Only patients alike in it are compared."/>
        </repeat>
        <expand macro="genes" label="Genes to test" help="By default, the cohort's driver genes."/>
        <expand macro="fitted_model"/>
        <expand macro="cohort_options" expanded="true"/>
        <section name="also" title="Further outputs">
            <expand macro="figure" label="a forest plot"/>
        </section>
    </inputs>
    <outputs>
        <data name="comparison" format="tabular" label="${tool.name} on ${on_string}: comparison"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <expand macro="test_cohort"/>
            <param name="by" value="cancer_type"/>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
            </section>
            <section name="also">
                <param name="figure_format" value="svg"/>
            </section>
            <expand macro="test_output" name="comparison" pattern="^skin\tGENE58\tp\.Y32F\t"/>
            <expand macro="test_output" name="figure" ftype="svg" pattern="GENE"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <expand macro="test_cohort"/>
            <param name="by" value="response"/>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
            </section>
            <assert_stderr>
                <has_text_matching expression="Error: .*response"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Compares each group of patients with the rest, in every driver gene and recurrent driver change:
metastases against primaries, say, or one tissue against the others. It allows for each patient's
passengers, so a group with more mutations is not mistaken for one with more drivers.

@COHORT_HELP@

**Output**

A row for each group and gene or change, with the carriers on both sides, an ``odds_ratio`` with its
bounds, and a ``qvalue``. An empty ``mutation`` stands for the whole gene.

**Limits**

Groups that differ in their cancer types differ in their drivers for that reason alone. Hold
``cancer_type`` fixed, unless it is what you compare.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
