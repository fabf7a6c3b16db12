<tool id="mutsift_profile_builder" name="mutsift profile-builder" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>measures mutation rates in each sequence context</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
@LINK_PANELS@
profile-builder
--reference '$reference'
@COHORT@
@GENOME@
--output '$profile'
#if $also.sbs96
    --sbs96 '$group_matrix'
#end if
#if $also.sbs96_samples
    --sbs96-samples '$sample_matrix'
#end if
#if $also.id83
    --id83 '$indel_matrix'
#end if
#if $also.id83_samples
    --id83-samples '$sample_indel_matrix'
#end if
#if $also.dbs78
    --dbs78 '$doublet_matrix'
#end if
#if $also.dbs78_samples
    --dbs78-samples '$sample_doublet_matrix'
#end if
#if $also.indel_rates
    --indel-rates '$rates_of_indels'
#end if
#if $also.mutagene
    --mutagene '$mutagene_profile'
#end if
@FIGURE@
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table"/>
    <inputs>
        <expand macro="mutations"/>
        <expand macro="reference"/>
        <expand macro="genome" label="Genome, to count SNVs outside genes too">
            <option value="none" selected="true">None: count only coding and splice sites</option>
            <token name="whens">
                <when value="none"/>
            </token>
        </expand>
        <expand macro="cohort_options"/>
        <section name="also" title="Further outputs">
            <expand macro="also_write" argument="--sbs96" label="SigProfiler's SBS96 matrix, with a column for each group"/>
            <expand macro="also_write" argument="--sbs96-samples" label="The same, with a column for each sample"/>
            <expand macro="also_write" argument="--id83" label="SigProfiler's ID83 matrix of indels, with a column for each group"/>
            <expand macro="also_write" argument="--id83-samples" label="The same, with a column for each sample"/>
            <expand macro="also_write" argument="--dbs78" label="SigProfiler's DBS78 matrix of doublets, with a column for each group"/>
            <expand macro="also_write" argument="--dbs78-samples" label="The same, with a column for each sample"/>
            <expand macro="also_write" argument="--indel-rates" label="The fitted rates of indels and doublets"/>
            <expand macro="also_write" argument="--mutagene" label="The pooled profile in MutaGene's format"/>
            <expand macro="figure" label="the profiles"/>
        </section>
    </inputs>
    <outputs>
        <data name="profile" format="tabular" label="${tool.name} on ${on_string}: profile"/>
        <expand macro="optional_table" name="group_matrix" label="SBS96 by group" filter="also['sbs96']"/>
        <expand macro="optional_table" name="sample_matrix" label="SBS96 by sample" filter="also['sbs96_samples']"/>
        <expand macro="optional_table" name="indel_matrix" label="ID83 by group" filter="also['id83']"/>
        <expand macro="optional_table" name="sample_indel_matrix" label="ID83 by sample" filter="also['id83_samples']"/>
        <expand macro="optional_table" name="doublet_matrix" label="DBS78 by group" filter="also['dbs78']"/>
        <expand macro="optional_table" name="sample_doublet_matrix" label="DBS78 by sample" filter="also['dbs78_samples']"/>
        <expand macro="optional_table" name="rates_of_indels" label="indel rates" filter="also['indel_rates']"/>
        <expand macro="optional_table" name="mutagene_profile" label="MutaGene profile" filter="also['mutagene']"/>
        <expand macro="figure_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_cohort"/>
            <expand macro="test_output" name="profile" pattern="^all\tA\[C>A\]A\t\d+\t2973\t">
                <has_n_lines n="97"/>
            </expand>
        </test>
        <test expect_num_outputs="10">
            <expand macro="test_cohort"/>
            <conditional name="genome">
                <param name="source" value="cached"/>
                <param name="index" value="toy"/>
            </conditional>
            <section name="samples">
                <param name="sheet" value="samples.tsv" ftype="tabular"/>
            </section>
            <section name="also">
                <param name="sbs96" value="true"/>
                <param name="sbs96_samples" value="true"/>
                <param name="id83" value="true"/>
                <param name="id83_samples" value="true"/>
                <param name="dbs78" value="true"/>
                <param name="dbs78_samples" value="true"/>
                <param name="mutagene" value="true"/>
                <param name="figure_format" value="png"/>
            </section>
            <expand macro="test_output" name="group_matrix" pattern="^MutationType\tall\tcolon\tlung\tskin$"/>
            <expand macro="test_output" name="sample_matrix" pattern="^MutationType\tP001-T1\t"/>
            <expand macro="test_output" name="indel_matrix" pattern="^1:Del:C:0\t\d+\t"/>
            <expand macro="test_output" name="sample_indel_matrix" pattern="^1:Del:C:0\t\d+\t"/>
            <expand macro="test_output" name="doublet_matrix" pattern="^CC>TT\t\d+\t"/>
            <expand macro="test_output" name="sample_doublet_matrix" pattern="^CC>TT\t\d+\t"/>
            <expand macro="test_output" name="mutagene_profile" pattern="^#NSAMPLES\s300$"/>
            <output name="figure" ftype="png">
                <assert_contents>
                    <has_image_width min="500"/>
                </assert_contents>
            </output>
            <expand macro="test_output" name="summary" ftype="json" pattern='"genome": "genome\.fa"'/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="mutations" value="samples.tsv" ftype="tabular"/>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <assert_stderr>
                <has_text_matching expression="Error: samples\.tsv.*column"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures the mutation rate of each of the 96 trinucleotide channels, for the pooled cohort (``all``)
and for each cancer type. Substitutions that recur may be selected, so they are left out.

@COHORT_HELP@

**Output**

=========== =====================================================
Column      Meaning
=========== =====================================================
``group``   ``all``, or a cancer type
``channel`` Such as ``A[C>T]G``
``count``   Substitutions seen in exactly one patient
``sites``   Such substitutions possible in the reference and panel
``rate``    Per site and patient
=========== =====================================================

*mutsift bscore* and *mutsift mutability-calc* take this table as their rates. The SBS96 matrices
count every SNV, recurrent or not, but not the bases of multi-base changes.

**Limits**

A profile from few mutations leans on the pan-cancer shape, so that no rate is 0.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
