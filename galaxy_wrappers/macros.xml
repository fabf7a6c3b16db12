<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.1</token>
    <token name="@TABLES@">tabular,tabular.gz,tsv,csv</token>

    <xml name="requirements">
        <requirements>
            <!-- No channel has this package. The server's admin provides it: see docs/galaxy.md. -->
            <requirement type="package" version="@TOOL_VERSION@">mutsift</requirement>
        </requirements>
        <version_command>mutsift --version</version_command>
    </xml>

    <token name="@THREADS_AND_SUMMARY@"><![CDATA[
--threads "\${GALAXY_SLOTS:-1}"
--summary '$summary'
    ]]></token>

    <!-- Kinds of parameter -->

    <xml name="flag" tokens="argument,label" token_help="">
        <param argument="@ARGUMENT@" type="boolean" truevalue="@ARGUMENT@" falsevalue="" checked="false" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="also_write" tokens="argument,label" token_help="">
        <param argument="@ARGUMENT@" type="boolean" checked="false" label="@LABEL@" help="@HELP@"/>
    </xml>
    <!-- Free text, for use between single quotes. The validator refuses what the sanitizer would alter. -->
    <xml name="text" tokens="argument,label" token_help="" token_optional="true">
        <param argument="@ARGUMENT@" type="text" optional="@OPTIONAL@" label="@LABEL@" help="@HELP@">
            <sanitizer>
                <valid initial="string.printable">
                    <remove value="&apos;"/>
                </valid>
                <mapping initial="none">
                    <add source="&apos;" target="&apos;&quot;&apos;&quot;&apos;"/>
                </mapping>
            </sanitizer>
            <validator type="regex" message="Use one line of ASCII characters">[ -~]+\Z</validator>
        </param>
    </xml>

    <!-- Shared parameters -->

    <xml name="reference" token_optional="false" token_help="The output of mutsift reference-builder.">
        <param argument="--reference" type="data" format="arrow" optional="@OPTIONAL@" label="Reference" help="@HELP@"/>
    </xml>
    <xml name="level">
        <param argument="--level" type="select" label="A row for each">
            <option value="codon" selected="true">Protein change</option>
            <option value="nucleotide">Single substitution</option>
        </param>
    </xml>
    <xml name="seed">
        <param argument="--seed" type="integer" value="0" min="0" label="Seed of the random numbers"/>
    </xml>
    <xml name="drivers" tokens="help">
        <param argument="--drivers" type="data" format="txt,@TABLES@" optional="true" label="Known drivers" help="Genes, positions (chrom, pos) or protein changes (gene, mutation). @HELP@"/>
    </xml>
    <xml name="per_type">
        <expand macro="flag" argument="--per-type" label="Add results for each cancer type"/>
        <expand macro="flag" argument="--per-type-if-several" label="Add them only if there are several types"/>
    </xml>

    <xml name="fitted_model">
        <param argument="--model" type="data" format="zip" optional="true" label="This cohort's model" help="From mutsift bscore. It saves fitting again."/>
    </xml>
    <token name="@FITTED_MODEL@"><![CDATA[
#if $model
    --model '$model'
#end if
    ]]></token>
    <xml name="effects">
        <param argument="--effects" type="data" format="arrow,@TABLES@" optional="true" label="Protein effects" help="From mutsift effect-builder, or a table of gene, mutation and score."/>
    </xml>
    <token name="@EFFECTS@"><![CDATA[
#if $effects
    --effects '$effects'
#end if
    ]]></token>

    <xml name="genes" token_label="Genes to write" token_help="This limits the rows, and changes no number.">
        <conditional name="genes">
            <param name="source" type="select" label="@LABEL@" help="@HELP@">
                <option value="all" selected="true">All</option>
                <option value="typed">Those that I type</option>
                <option value="history">Those in a dataset</option>
            </param>
            <when value="all"/>
            <when value="typed">
                <param name="names" argument="--genes" type="text" optional="false" label="Genes" help="Such as TP53,KRAS">
                    <!-- With a slash, the text would name a file on the server. -->
                    <validator type="regex" message="Give gene names with commas between them">(?a)\w[\w.,: -]*\Z</validator>
                </param>
            </when>
            <when value="history">
                <param name="dataset" argument="--genes" type="data" format="txt,@TABLES@" label="Gene list"/>
            </when>
        </conditional>
    </xml>
    <token name="@GENES@"><![CDATA[
#if $genes.source == 'typed'
    --genes '$genes.names'
#elif $genes.source == 'history'
    --genes '$genes.dataset'
#end if
    ]]></token>

    <!-- The yield takes further options for `source`; each needs a `when` in the named yield. -->
    <xml name="genome" tokens="label">
        <conditional name="genome">
            <param name="source" type="select" label="@LABEL@">
                <yield/>
                <option value="history">From the history</option>
                <option value="cached">Built into this server</option>
            </param>
            <yield name="whens"/>
            <when value="history">
                <param name="dataset" argument="--genome" type="data" format="fasta,fasta.gz,twobit" label="Genome sequence"/>
            </when>
            <when value="cached">
                <param name="index" argument="--genome" type="select" label="Built-in genome">
                    <options from_data_table="fasta_indexes">
                        <validator type="no_options" message="This server has no built-in genome"/>
                    </options>
                </param>
            </when>
        </conditional>
    </xml>
    <token name="@GENOME@"><![CDATA[
#if $genome.source == 'history'
    --genome '$genome.dataset'
#elif $genome.source == 'cached'
    --genome '$genome.index.fields.path'
#end if
    ]]></token>

    <!-- Outputs -->

    <xml name="summary_output">
        <data name="summary" format="json" label="${tool.name} on ${on_string}: summary"/>
    </xml>
    <xml name="optional_table" tokens="name,label,filter">
        <data name="@NAME@" format="tabular" label="${tool.name} on ${on_string}: @LABEL@">
            <filter>@FILTER@</filter>
        </data>
    </xml>

    <xml name="figure" tokens="label">
        <param argument="--figure-format" type="select" optional="true" label="Draw @LABEL@ as">
            <option value="png">PNG</option>
            <option value="pdf">PDF</option>
            <option value="svg">SVG</option>
        </param>
    </xml>
    <token name="@FIGURE@"><![CDATA[
#if $also.figure_format
    --figure '$figure' --figure-format '$also.figure_format'
#end if
    ]]></token>
    <xml name="figure_output">
        <data name="figure" format="png" label="${tool.name} on ${on_string}: figure">
            <filter>also['figure_format']</filter>
            <change_format>
                <when input="also.figure_format" value="pdf" format="pdf"/>
                <when input="also.figure_format" value="svg" format="svg"/>
            </change_format>
        </data>
    </xml>

    <!-- For executables that write a folder, which the command must call `results`. -->
    <xml name="svg">
        <expand macro="flag" argument="--svg" label="Add SVG to the collection of figures" help="It always has PNG and PDF."/>
    </xml>
    <xml name="folder_tables" tokens="label">
        <collection name="tables" type="list" label="${tool.name} on ${on_string}: @LABEL@">
            <discover_datasets directory="results" pattern="(?P&lt;designation&gt;\w+)\.tsv$" format="tabular"/>
            <yield/>
        </collection>
    </xml>
    <xml name="folder_figures" tokens="label,filter">
        <collection name="figures" type="list" label="${tool.name} on ${on_string}: @LABEL@">
            <discover_datasets directory="results" pattern="(?P&lt;designation&gt;\w+\.(?P&lt;ext&gt;png|pdf|svg))$"/>
            <filter>@FILTER@</filter>
        </collection>
    </xml>

    <!-- Tests -->

    <xml name="test_cohort">
        <param name="mutations" value="cohort.maf" ftype="tabular"/>
        <param name="reference" value="toy.ref" ftype="arrow"/>
    </xml>
    <xml name="test_output" tokens="name,pattern" token_ftype="tabular">
        <output name="@NAME@" ftype="@FTYPE@">
            <assert_contents>
                <has_text_matching expression="(?m)@PATTERN@"/>
                <yield/>
            </assert_contents>
        </output>
    </xml>
    <xml name="test_element" tokens="name,pattern" token_ftype="tabular">
        <element name="@NAME@" ftype="@FTYPE@">
            <assert_contents>
                <has_text_matching expression="(?m)@PATTERN@"/>
            </assert_contents>
        </element>
    </xml>

    <!-- Citations -->

    <xml name="cite_mutability">
        <citation type="doi">10.1371/journal.pcbi.1006981</citation>
    </xml>
    <xml name="cite_entropy">
        <citation type="doi">10.1101/354324</citation>
    </xml>
    <xml name="cite_extremes">
        <citation type="doi">10.1371/journal.pone.0243595</citation>
    </xml>
</macros>
