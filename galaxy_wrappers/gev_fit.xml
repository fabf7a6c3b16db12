<tool id="mutsift_gev_fit" name="mutsift gev-fit" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>fits the tail of driver frequencies</description>
    <macros>
        <import>macros.xml</import>
        <import>cohort_macros.xml</import>
        <xml name="prior" tokens="parameter">
            <repeat name="@PARAMETER@" title="Normal prior on the @PARAMETER@" max="1">
                <param name="mean" argument="--prior-@PARAMETER@" type="float" value="" label="Mean"/>
                <param name="sd" type="float" value="" min="0" label="Standard deviation"/>
            </repeat>
        </xml>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code" oom_exit_code="137"><![CDATA[
#if $data.source == 'cohort'
    #set $mutations = $data.mutations
    #set $samples = $data.samples
    #set $filters = $data.filters
    #set $model = $data.model
    @LINK_PANELS@
    gev-fit
    --reference '$data.reference'
    @COHORT@
    @FITTED_MODEL@
    #if $data.drivers
        --drivers '$data.drivers'
    #end if
    $data.clonal
    --top $data.top
    --top-per-type $data.top_per_type
#else
    gev-fit
    --values '$data.frequencies'
    --patients $data.patients
#end if
--min-sites $fitting.min_sites
--resamples $fitting.resamples
$fitting.bootstrap_types
--draws $fitting.draws
--seed $fitting.seed
--priors '$fitting.priors'
#for $prior in $fitting.shape
    --prior-shape $prior.mean $prior.sd
#end for
#for $prior in $fitting.scale
    --prior-scale $prior.mean $prior.sd
#end for
#for $prior in $fitting.location
    --prior-location $prior.mean $prior.sd
#end for
$also.replicates
$also.svg
$also.no_figures
--output results
@THREADS_AND_SUMMARY@
    ]]></command>
    <expand macro="inputs_table" if="$data.source == 'cohort'" mutations="$data.mutations" samples="$data.samples"/>
    <inputs>
        <conditional name="data">
            <param name="source" type="select" label="Fit">
                <option value="cohort" selected="true">The driver mutations of a cohort</option>
                <option value="values">A list of frequencies</option>
            </param>
            <when value="cohort">
                <expand macro="mutations"/>
                <expand macro="reference"/>
                <expand macro="drivers" help="If empty: each group's own driver genes."/>
                <expand macro="fitted_model"/>
                <expand macro="flag" argument="--clonal" label="Count only calls with a variant allele fraction of 0.25 or more"/>
                <param argument="--top" type="integer" value="200" min="1" max="10000" label="Last rank in the pooled fit"/>
                <param argument="--top-per-type" type="integer" value="50" min="1" max="10000" label="Last rank in a cancer type's fit"/>
                <expand macro="cohort_options"/>
            </when>
            <when value="values">
                <param name="frequencies" argument="--values" type="data" format="txt,@TABLES@" label="Frequencies" help="One a line, above 0 and up to 1."/>
                <param argument="--patients" type="integer" value="" min="1" max="1000000000" label="Patients behind them"/>
            </when>
        </conditional>
        <section name="fitting" title="Fitting">
            <param argument="--min-sites" type="integer" value="10" min="5" label="Fewest sites for a fit"/>
            <param argument="--resamples" type="integer" value="100000" min="0" max="1000000" label="Bootstrap resamples" help="0 for no bootstrap."/>
            <expand macro="flag" argument="--bootstrap-types" label="Bootstrap each cancer type too"/>
            <param argument="--draws" type="integer" value="20000" min="40" max="1000000" label="Posterior draws for each group"/>
            <expand macro="seed"/>
            <param argument="--priors" type="select" label="Priors of the GEV">
                <option value="default" selected="true">Following the cohort's size</option>
                <option value="published">Those of Tokutomi et al.</option>
            </param>
            <expand macro="prior" parameter="shape"/>
            <expand macro="prior" parameter="scale"/>
            <expand macro="prior" parameter="location"/>
        </section>
        <section name="also" title="Further outputs">
            <expand macro="flag" argument="--replicates" label="Add every resample's estimates to the tables"/>
            <expand macro="svg"/>
            <expand macro="flag" argument="--no-figures" label="Draw no figures"/>
        </section>
    </inputs>
    <outputs>
        <expand macro="folder_tables" label="tables"/>
        <expand macro="folder_figures" label="figures" filter="not also['no_figures']"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <conditional name="data">
                <param name="source" value="cohort"/>
                <expand macro="test_cohort"/>
            </conditional>
            <output_collection name="tables" type="list">
                <expand macro="test_element" name="groups" pattern="^all\t294\t.*\theavy\t"/>
                <expand macro="test_element" name="intervals" pattern="^all\tgpd\t.*\tbca\t.*\t100000\t"/>
                <expand macro="test_element" name="selection" pattern="^all\t1\tGENE58\tp\.Y32F\t"/>
            </output_collection>
            <output_collection name="figures" type="list">
                <element name="qq.png" ftype="png">
                    <assert_contents>
                        <has_image_width min="500"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <!-- The Pareto shape is 20 / sum(ln(count / 2)) = 1.651. The narrow prior holds the GEV's at 0.35. -->
        <test expect_num_outputs="2">
            <conditional name="data">
                <param name="source" value="values"/>
                <param name="frequencies" value="values.txt" ftype="txt"/>
                <param name="patients" value="500"/>
            </conditional>
            <section name="fitting">
                <param name="resamples" value="50"/>
                <param name="draws" value="400"/>
                <repeat name="shape">
                    <param name="mean" value="0.35"/>
                    <param name="sd" value="0.001"/>
                </repeat>
            </section>
            <section name="also">
                <param name="replicates" value="true"/>
                <param name="no_figures" value="true"/>
            </section>
            <output_collection name="tables" type="list">
                <element name="fit" ftype="tabular">
                    <assert_contents>
                        <has_text_matching expression="all\tpareto\tmle\tshape\t1\.651"/>
                        <has_text_matching expression="all\tgev\tbayes\tshape\t0\.3[45]"/>
                    </assert_contents>
                </element>
                <expand macro="test_element" name="replicates" pattern="^all\tgpd\t49\t"/>
            </output_collection>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="data">
                <param name="source" value="cohort"/>
                <expand macro="test_cohort"/>
                <param name="drivers" value="values.txt" ftype="txt"/>
            </conditional>
            <assert_stderr>
                <has_text text="the reference has none of these genes"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Asks how heavy the tail of driver frequencies is, and gives each driver site a selection coefficient.
A site's frequency (MFaT) is its mutated patients over all patients. The pooled cohort (``all``) and
each cancer type are fitted.

@COHORT_HELP@

**Outputs**

Read ``groups`` first, in the collection of tables. Give the whole collection to
*mutsift driver-report*.

============= ===========================================================================
Table         Content
============= ===========================================================================
``groups``    ``tail_index``, the generalised Pareto shape: above 0, the tail is heavy
``selection`` Each site's selection coefficient (``eap``), with its credible interval
``fit``       The parameters of the GEV, generalised Pareto and Pareto distributions
``models``    The likelihood and the goodness of each fit
``intervals`` Bootstrap intervals
``sites``     The sites that were fitted
============= ===========================================================================

The other tables hold what the figures show.

**Limits**

``gev_shape`` is the figure that Tokutomi et al. report. It overstates the tail, because the top
frequencies are exceedances and not maxima. A group with too few recurrent sites gets no fit, and
``groups`` says why.
    ]]></help>
    <citations>
        <expand macro="cite_extremes"/>
    </citations>
</tool>
