<tool id="mutsift_gene_score" name="mutsift gene-score" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds driver genes</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
@LINK_PANELS@
gene-score
--reference '$reference'
@COHORT@
@GENES@
@EFFECTS@
@FITTED_MODEL@
$per_type
$per_type_if_several
--output '$ranked'
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table"/>
    <inputs>
        <expand macro="mutations"/>
        <expand macro="reference"/>
        <expand macro="per_type"/>
        <expand macro="genes"/>
        <expand macro="effects"/>
        <expand macro="fitted_model"/>
        <expand macro="cohort_options"/>
        <section name="also" title="Further outputs">
            <expand macro="figure" label="the leading genes"/>
        </section>
    </inputs>
    <outputs>
        <data name="ranked" format="tabular" label="${tool.name} on ${on_string}: genes"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_cohort"/>
            <expand macro="test_output" name="ranked" pattern="^all\tGENE58\t.*\tdriver\toncogene$"/>
        </test>
        <test expect_num_outputs="3">
            <expand macro="test_cohort"/>
            <param name="per_type" value="true"/>
            <conditional name="genes">
                <param name="source" value="typed"/>
                <param name="names" value="GENE58,GENE13"/>
            </conditional>
            <param name="effects" value="effects.tsv" ftype="tabular"/>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
            </section>
            <section name="also">
                <param name="figure_format" value="svg"/>
            </section>
            <expand macro="test_output" name="ranked" pattern="^lung\tGENE13\t">
                <has_n_lines n="9"/>
                <has_text text="expected_effect"/>
            </expand>
            <expand macro="test_output" name="figure" ftype="svg" pattern="GENE58"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the genes that are under selection in a cohort. It joins the evidence of an excess of missense,
truncating and in-frame changes with that of their clustering. It needs no list of cancer genes.

@COHORT_HELP@

**Output**

====================================== ==========================================================
Column                                 Meaning
====================================== ==========================================================
``group``                              ``all``, or a cancer type
``mutated_patients``, ``patients``     Patients with a non-silent change, and patients sequenced
``dnds_missense``, ``dnds_truncating`` Observed over expected changes; 1 is no selection
``expected_drivers``                   How many of the gene's mutations are drivers
``qvalue``, ``call``                   The false discovery rate; ``driver`` is q < 0.05
``role``                               ``oncogene``, ``suppressor`` or ``unclear``
====================================== ==========================================================

**Limits**

A small cohort cannot show a gene that is seldom mutated. Data without silent mutations give no
check of each gene's own background rate.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
