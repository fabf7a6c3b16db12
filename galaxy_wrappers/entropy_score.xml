<tool id="mutsift_entropy_score" name="mutsift entropy-score" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>scores the spread of changes at recurrent codons</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
@LINK_PANELS@
entropy-score
--reference '$reference'
@COHORT@
$per_type
$per_type_if_several
@FITTED_MODEL@
#if $background
    --background '$background'
#end if
#if $models
    --models '$models'
#end if
#if $drivers
    --drivers '$drivers' --candidates '$candidates'
#end if
#if $labels
    --labels '$labels'
#end if
#for $each in $sets
    --label '$each.label' '$each.members'
#end for
#if $drivers or $labels or len($sets)
    --comparisons '$comparisons' --distributions '$distributions'
#end if
--seed $seed
--output '$codons'
#if $also.write_models
    --write-models '$fitted_models'
#end if
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table"/>
    <inputs>
        <expand macro="mutations"/>
        <expand macro="reference"/>
        <expand macro="per_type"/>
        <param argument="--background" type="select" optional="true" label="Background" help="If empty: that of the models below, or else the 96 channels.">
            <option value="trinucleotide">96 trinucleotide channels</option>
            <option value="markov0">The 12 rates of Mattiuz et al.</option>
        </param>
        <param argument="--models" type="data" format="@TABLES@" optional="true" label="Background models to use instead of the cohort's own" help="From an earlier run, or from mutsift profile-builder."/>
        <expand macro="drivers" help="They are compared with the other codons, and set the limits for candidates."/>
        <param argument="--labels" type="data" format="@TABLES@" optional="true" label="Sets of codons to compare" help="A table of gene, label, and optionally mutation (V600 or p.V600E)."/>
        <repeat name="sets" title="Further set to compare">
            <expand macro="text" argument="--label" optional="false" label="Name"/>
            <param name="members" type="data" format="txt,@TABLES@" label="Members" help="In any form that known drivers may have."/>
        </repeat>
        <expand macro="seed"/>
        <expand macro="fitted_model"/>
        <expand macro="cohort_options"/>
        <section name="also" title="Further outputs">
            <expand macro="also_write" argument="--write-models" label="The background models"/>
            <expand macro="figure" label="likeliness against entropy"/>
        </section>
    </inputs>
    <outputs>
        <data name="codons" format="tabular" label="${tool.name} on ${on_string}: scored codons"/>
        <expand macro="optional_table" name="candidates" label="candidates" filter="drivers"/>
        <expand macro="optional_table" name="comparisons" label="comparisons" filter="drivers or labels or sets"/>
        <expand macro="optional_table" name="distributions" label="distributions" filter="drivers or labels or sets"/>
        <expand macro="optional_table" name="fitted_models" label="models" filter="also['write_models']"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_cohort"/>
            <expand macro="test_output" name="codons" pattern="\Agroup\tgene\t.*\nall\tGENE58\t\w+\t32\tY\t\d+\tp\.Y32F:"/>
        </test>
        <test expect_num_outputs="7">
            <expand macro="test_cohort"/>
            <param name="background" value="markov0"/>
            <param name="drivers" value="panel.txt" ftype="txt"/>
            <repeat name="sets">
                <param name="label" value="ann's $(id)"/>
                <param name="members" value="planted.tsv" ftype="tabular"/>
            </repeat>
            <section name="also">
                <param name="write_models" value="true"/>
                <param name="figure_format" value="svg"/>
            </section>
            <expand macro="test_output" name="candidates" pattern="\Agroup\tgene\t.*\tcandidate$"/>
            <expand macro="test_output" name="comparisons" pattern="^all\tentropy\tdriver\tother\t"/>
            <expand macro="test_output" name="distributions" pattern="^all\tentropy\tann's \$\(id\)\t"/>
            <expand macro="test_output" name="fitted_models" pattern="^all\tC>T\t"/>
            <expand macro="test_output" name="figure" ftype="svg" pattern="&lt;svg"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <expand macro="test_cohort"/>
            <param name="models" value="samples.tsv" ftype="tabular"/>
            <param name="labels" value="truth.tsv" ftype="tabular"/>
            <assert_stderr>
                <has_text_matching expression="Error: .*channel"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Looks at each codon that three or more patients have changed, and asks whether the changes are the
ones that background mutation would make there.

- Low **likeliness**: the background rarely makes these changes, which is a sign of selection.
- Low **entropy**: one amino acid is preferred, which hints at a gain of function.

@COHORT_HELP@

**Output**

======================================= ======================================================
Column                                  Meaning
======================================= ======================================================
``gene``, ``codon``, ``observed``       The codon, and the patients with a non-silent SNV in it
``changes``                             Such as ``p.H1047R:202,p.H1047L:32``
``likeliness``, ``entropy``             Sum of ln p over the changes; their entropy in bits
``likeliness_z``, ``entropy_z``         The same as Z-scores under the background
``likeliness_qvalue``                   False discovery rate; likewise ``entropy_qvalue``
======================================= ======================================================

Known drivers or other sets add a test for each pair of sets, and each set's quartiles. Known drivers
also add the candidates: codons whose two Z-scores are both lower than those of most drivers.

**Limits**

Judge a single codon by its q-value: in a group of three, Z is far from normal. Low entropy is a hint,
not a verdict. If no codon has three patients, the table has only a header.
    ]]></help>
    <citations>
        <expand macro="cite_entropy"/>
    </citations>
</tool>
