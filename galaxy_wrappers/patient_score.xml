<tool id="mutsift_patient_score" name="mutsift patient-score" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>says which of a patient's variants are drivers</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
#import re
#set $links = []
#if $question.source == 'datasets'
    ## A sample that its file leaves unnamed is named after the file.
    #for $number, $dataset in enumerate($question.variants)
        #set $link = 'variants/%d/%s' % ($number, re.sub(r'[^\w.-]', '_', getattr($dataset.element_identifier, 'unsanitized', $dataset.element_identifier)))
        #silent $links.append($link)
        mkdir -p 'variants/$number' && ln -s '$dataset' '$link' &&
    #end for
#else
    #silent $links.append('names.txt')
#end if
patient-score
#for $link in $links
    '$link'
#end for
--model '$model'
#if $reference
    --reference '$reference'
#end if
#if $cancer_type
    --cancer-type '$cancer_type'
#end if
@ROWS@
--output '$answers'
--html '$page'
@THREADS_AND_SUMMARY@
    ]]></command>
    <configfiles>
        <configfile name="typed_names" filename="names.txt"><![CDATA[#if $question.source == 'typed'
$question.names
#end if
]]></configfile>
    </configfiles>
    <inputs>
        <conditional name="question">
            <param name="source" type="select" label="Ask about">
                <option value="datasets" selected="true">The variants in datasets</option>
                <option value="typed">Changes that I type</option>
            </param>
            <when value="datasets">
                <param name="variants" type="data" format="txt,@MUTATION_FORMATS@" multiple="true" label="Variants" help="Somatic calls of one patient or many, or a list of names."/>
            </when>
            <when value="typed">
                <param name="names" type="text" area="true" optional="false" label="Changes, one to a line" help="Such as BRAF V600E or EGFR E746_A750del">
                    <!-- The text goes into a file, and never reaches a shell. -->
                    <sanitizer sanitize="false"/>
                </param>
            </when>
        </conditional>
        <param argument="--model" type="data" format="zip" label="Model" help="From mutsift bscore. Give an uploaded model.mutsift the datatype zip."/>
        <expand macro="reference" optional="true" help="The patient's, if that is on another genome build than the model."/>
        <expand macro="text" argument="--cancer-type" label="Cancer type whose fit answers" help="The pool's answer is shown beside it."/>
        <section name="samples" title="Columns">
            <expand macro="columns"/>
        </section>
        <section name="filters" title="Filters" help="Left empty, they are those of the model's cohort.">
            <expand macro="row_filters"/>
        </section>
    </inputs>
    <outputs>
        <data name="answers" format="tabular" label="${tool.name} on ${on_string}: variants"/>
        <data name="page" format="html" label="${tool.name} on ${on_string}: page"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <conditional name="question">
                <param name="source" value="datasets"/>
                <param name="variants" value="vcf/V2.vcf" ftype="vcf"/>
            </conditional>
            <param name="model" value="model.mutsift" ftype="zip"/>
            <param name="cancer_type" value="lung"/>
            <expand macro="test_output" name="answers" pattern="^V2\t.*\tGENE58\tp\.Y32F\t.*\tdriver\toncogene\thotspot, ">
                <has_text text="pooled_call"/>
            </expand>
            <expand macro="test_output" name="page" ftype="html" pattern="research"/>
        </test>
        <test expect_num_outputs="3">
            <conditional name="question">
                <param name="source" value="typed"/>
                <param name="names" value="GENE58 p.Tyr32Phe&#10;NOSUCH R455*"/>
            </conditional>
            <param name="model" value="model.mutsift" ftype="zip"/>
            <expand macro="test_output" name="answers" pattern="\tGENE58\tp\.Y32F\t.*\tdriver\t">
                <has_text_matching expression="p\.R455\*\t.*\tnot_scored\t"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Looks each variant of a patient up in a model that *mutsift bscore* fitted to a cohort, and says
whether it is a driver, and why. A question never changes the model. It is for research.

**Output**

A row for every variant, in input order, and one printable page for each sample.

====================== ====================================================================
Column                 Meaning
====================== ====================================================================
``driver_probability`` The chance that the change is a driver in a patient who has it
``call``               ``driver``, ``potential_driver``, ``not_significant``, ``not_scored``
``note``               The reason, such as "truncates a tumour suppressor"
====================== ====================================================================

**Limits**

Every variant is taken for somatic, so remove germline variants first. ``not_significant`` does not
mean passenger.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
    </citations>
</tool>
