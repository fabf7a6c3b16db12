<tool id="mutsift_driver_report" name="mutsift driver-report" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>shows results as one page</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
driver-report
#for $dataset in $results or []
    '$dataset'
#end for
#for $collection in ($extremes, $evaluation)
    #for $dataset in $collection or []
        '$dataset'
    #end for
#end for
--reference '$reference'
--output '$report'
#if $multiqc
    --multiqc '$multiqc_section'
#end if
@THREADS_AND_SUMMARY@
    ]]></command>
    <inputs>
        <param name="results" type="data" format="tabular,json,parquet,zip" multiple="true" optional="true" label="Results" help="Any tables and summaries of one analysis, its cohort and its model."/>
        <param name="extremes" type="data_collection" collection_type="list" format="tabular" optional="true" label="Tables of mutsift gev-fit"/>
        <param name="evaluation" type="data_collection" collection_type="list" format="tabular" optional="true" label="Tables of mutsift score-eval"/>
        <expand macro="reference" help="The one that the results were made on."/>
        <expand macro="also_write" argument="--multiqc" label="Also write the headline figures for MultiQC" help="MultiQC looks for a file whose name ends in _mqc.json."/>
    </inputs>
    <outputs>
        <data name="report" format="html" label="${tool.name} on ${on_string}: report"/>
        <data name="multiqc_section" format="json" label="mutsift_mqc.json">
            <filter>multiqc</filter>
        </data>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="results" value="bscore.tsv" ftype="tabular"/>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <expand macro="test_output" name="report" ftype="html" pattern="p\.Y32F"/>
        </test>
        <test expect_num_outputs="3">
            <param name="results" value="bscore.tsv" ftype="tabular"/>
            <param name="extremes">
                <collection type="list">
                    <element name="groups" value="groups.tsv" ftype="tabular"/>
                </collection>
            </param>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <param name="multiqc" value="true"/>
            <expand macro="test_output" name="report" ftype="html" pattern="p\.F78Y"/>
            <expand macro="test_output" name="multiqc_section" ftype="json" pattern='"tail_index": 0\.4843'/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="results" value="samples.tsv" ftype="tabular"/>
            <param name="reference" value="toy.ref" ftype="arrow"/>
            <assert_stderr>
                <has_text_matching expression="Error: .*this is not a .* of mutsift"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Shows the results of the other mutsift tools as one HTML page that works offline. Each dataset is
recognised by its content, and any subset will do.

The usual choice is the cohort, the genes of *mutsift gene-score*, the ranked mutations and the model
of *mutsift bscore*, the scored codons of
*mutsift entropy-score*, the tables of *mutsift gev-fit*, and the summary of each. With the model or the
cohort, the page also maps selection along the leading genes. With the summaries, it gives the options and
warnings of each step.

**Outputs**

The report, and one summary that joins those given.

**Limits**

Galaxy shows the page as plain text unless the server's admin has allowed HTML from this tool.
Download it then, and open it in your browser. A report shows one analysis, so two different
versions of a table are refused.
    ]]></help>
    <citations>
        <expand macro="cite_mutability"/>
        <expand macro="cite_entropy"/>
        <expand macro="cite_extremes"/>
    </citations>
</tool>
