<tool id="mutsift_effect_builder" name="mutsift effect-builder" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>prepares predicted protein effects</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
effect-builder
--reference '$reference'
--table '$table'
#if $score_column
    --score-column '$score_column'
#end if
@GENES@
--output '$effects'
#if $genes_out
    --genes-out '$coverage'
#end if
@THREADS_AND_SUMMARY@
    ]]></command>
    <inputs>
        <param argument="--table" type="data" format="zip,@TABLES@" label="Predicted effects" help="AlphaMissense's or ESM1b's scores, or a table of gene, mutation and score."/>
        <expand macro="reference"/>
        <expand macro="text" argument="--score-column" label="Column of scores, if it has another name" help="Higher must be more damaging."/>
        <expand macro="genes" label="Genes to keep" help="A table of mutsift gene-score stands for its called genes."/>
        <expand macro="also_write" argument="--genes-out" label="Also list how much of each gene is scored"/>
    </inputs>
    <outputs>
        <data name="effects" format="arrow" label="${tool.name} on ${on_string}: effects"/>
        <expand macro="optional_table" name="coverage" label="coverage" filter="genes_out"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="table" value="effects.tsv" ftype="tabular"/>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <param name="genes_out" value="true"/>
            <expand macro="test_output" name="coverage" pattern="^GENE58\t\w+\t\d+\t[1-9]"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="table" value="samples.tsv" ftype="tabular"/>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <assert_stderr>
                <has_text_matching expression="Error: .*header"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns a table of predicted effects of missense changes into one compact file for a reference.
Given to *mutsift bscore*, it helps to rank changes that no patient has shown.

Each row's old residue is checked, so that another isoform's numbering is never applied. The summary
says how many rows were used.

**Limits**

Computing effects with a protein language model needs the command line.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
