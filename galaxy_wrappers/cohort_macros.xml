<macros>
    <!-- The mutations and the rules for reading them, for every tool that takes a cohort. -->

    <token name="@MUTATION_FORMATS@">vcf,vcf_bgzip,bcf,parquet,xlsx,tar,zip,@TABLES@</token>
    <xml name="mutations" token_optional="false">
        <param name="mutations" type="data" format="@MUTATION_FORMATS@" multiple="true" optional="@OPTIONAL@" label="Somatic mutations" help="Datasets or a collection: VCF, BCF, MAF (as tabular), other tables, a cBioPortal study as an archive, or cohorts from mutsift cohort-builder."/>
    </xml>

    <xml name="columns">
        <repeat name="tumors" title="Tumour column" help="For VCFs whose header does not say which column is the tumour.">
            <expand macro="text" argument="--tumor-sample" optional="false" label="Name of the column"/>
        </repeat>
        <repeat name="headers" title="Column under another header">
            <expand macro="text" argument="--column" optional="false" label="ROLE=HEADER" help="Such as sample=ID. With cancer_type=HEADER, that column makes the groups."/>
        </repeat>
    </xml>
    <xml name="row_filters">
        <repeat name="allowed" title="FILTER flag to allow">
            <expand macro="text" argument="--allow-filter" optional="false" label="Flag" help="Or several, with commas between them; 'any' keeps all rows."/>
        </repeat>
        <param argument="--min-vaf" type="float" min="0" max="1" optional="true" label="Lowest variant allele fraction"/>
        <param argument="--max-population-af" type="float" min="0" max="1" optional="true" label="Highest frequency in the population" help="As the mutation files give it. If empty: 0.01."/>
        <param argument="--exclude-sites" type="data" format="bed,vcf,vcf_bgzip,@TABLES@" optional="true" label="Skip calls in these regions or at these sites"/>
    </xml>

    <xml name="cohort_options" token_expanded="false">
        <section name="samples" title="Samples and what was sequenced" expanded="@EXPANDED@">
            <param name="sheet" argument="--samples" type="data" format="@TABLES@" optional="true" label="Sample sheet" help="Defines the cohort: sample, and optionally patient, cancer_type and panel. A cBioPortal clinical table works too."/>
            <param name="by_name" type="boolean" checked="false" label="Each dataset is one sample, and has that sample's name" help="This overrules the names inside the files."/>
            <expand macro="flag" argument="--by-file" label="Each dataset is a cancer type" help="The type is the dataset's name up to its first dot."/>
            <param argument="--panel" type="data" format="txt,@TABLES@" multiple="true" optional="true" label="Panels" help="What was sequenced: BED, gene list or cBioPortal panel file. With several, the sheet's panel column gives each sample's by its dataset name, with _ for any character but letters, digits, dots and hyphens."/>
            <expand macro="flag" argument="--exome" label="Score as exomes even if the data look like a panel"/>
            <expand macro="columns"/>
            <param argument="--min-type-size" type="integer" min="1" optional="true" label="Fewest patients for a cancer type to get results of its own" help="If empty: 20."/>
            <expand macro="flag" argument="--one-sample" label="Use only each patient's primary sample"/>
        </section>
        <section name="filters" title="Filters">
            <expand macro="row_filters"/>
            <param argument="--max-mutations" type="integer" min="1" optional="true" label="Leave out samples with more coding SNVs than this"/>
            <param argument="--keep" type="select" multiple="true" optional="true" label="Keep what is dropped by default">
                <option value="duplicates">Duplicate samples</option>
                <option value="models">Cell lines and xenografts</option>
                <option value="unmatched">Tumours without a matched normal</option>
                <option value="snps">Calls flagged as SNPs</option>
            </param>
        </section>
    </xml>

    <!--
    Names go to the executable in this table, so no shell sees them. Galaxy rewrites quotes and $
    in a dataset's name for the shell's sake, hence `unsanitized`. A tab or line end in a name would
    start another cell or row, and becomes a space.
    -->
    <xml name="inputs_table" token_mutations="$mutations" token_samples="$samples" token_if="True">
        <configfiles>
            <configfile name="inputs_table" filename="inputs.tsv"><![CDATA[#import re
#def name_cell($element)
#set $name = getattr($element.element_identifier, 'unsanitized', $element.element_identifier)
#return '"%s"' % re.sub(r'[^\S ]', ' ', $name).replace('"', '""')
#end def
#if @IF@ and (@MUTATIONS@)
#echo 'path\tname\tsample\tcancer_type\n'
#for $element in (@MUTATIONS@)
#set $cancer_type = $name_cell($element) if $element.is_collection else ''
#for $dataset in ($element if $element.is_collection else [$element])
#set $sample = $name_cell($dataset) if @SAMPLES@.by_name else ''
#echo '%s\t%s\t%s\t%s\n' % ($dataset, $name_cell($dataset), $sample, $cancer_type)
#end for
#end for
#end if
]]></configfile>
        </configfiles>
    </xml>

    <!-- A sample sheet refers to panels by their file names, and must reach no other file on the server. -->
    <token name="@LINK_PANELS@"><![CDATA[
#import re
export MUTSIFT_NO_PANEL_PATHS=1 &&
#set $panel_links = []
#for $number, $panel in enumerate($samples.panel or [])
    #set $link = 'panels/%d/%s' % ($number, re.sub(r'[^\w.-]', '_', getattr($panel.element_identifier, 'unsanitized', $panel.element_identifier)))
    #silent $panel_links.append($link)
    mkdir -p 'panels/$number' && ln -s '$panel' '$link' &&
#end for
    ]]></token>

    <token name="@ROWS@"><![CDATA[
#for $tumor in $samples.tumors
    --tumor-sample '$tumor.tumor_sample'
#end for
#for $header in $samples.headers
    --column '$header.column'
#end for
#for $flag in $filters.allowed
    --allow-filter '$flag.allow_filter'
#end for
#if str($filters.min_vaf)
    --min-vaf $filters.min_vaf
#end if
#if str($filters.max_population_af)
    --max-population-af $filters.max_population_af
#end if
#if $filters.exclude_sites
    --exclude-sites '$filters.exclude_sites'
#end if
    ]]></token>

    <token name="@COHORT@"><![CDATA[
#if $mutations
    --inputs inputs.tsv
#end if
#if $samples.sheet
    --samples '$samples.sheet'
#end if
#for $link in $panel_links
    --panel '$link'
#end for
#if str($samples.min_type_size)
    --min-type-size $samples.min_type_size
#end if
$samples.by_file
$samples.exome
$samples.one_sample
@ROWS@
#if str($filters.max_mutations)
    --max-mutations $filters.max_mutations
#end if
#for $kind in $filters.keep or []
    --keep '$kind'
#end for
    ]]></token>

    <token name="@COHORT_HELP@"><![CDATA[
**Mutations**

Give somatic calls on the reference's genome build, as datasets or as a collection. They need no
annotation. A mutation MAF must have the datatype *tabular*, since Galaxy's *maf* is an alignment
format. A plain table needs the columns ``sample``, ``chrom``, ``pos``, ``ref`` and ``alt``.

A sample keeps the name that its file gives it. Where that is missing, or only ``TUMOR``, it is
named after the dataset or collection element.

A cohort from *mutsift cohort-builder* remembers its sample sheet, panels and filters, so they need
not be set again. The summary accounts for every row: it was used, or skipped for a stated reason.
    ]]></token>
</macros>
