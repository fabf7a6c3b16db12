"""The headers under which mutation tables keep what we need."""

from collections.abc import Mapping
from dataclasses import replace

from mutsift.errors import InputError
from mutsift.io.layouts import Kind, Layout

_NUMBERS = ("vaf", "alt_count", "ref_count", "depth", "population_af")
_KINDS: dict[str, Kind] = {"pos": "integer", **dict.fromkeys(_NUMBERS, "optional_number")}
_CHANGE = ("chrom", "pos", "ref", "alt")
SAMPLE_HEADERS = (
    *("Tumor_Sample_Barcode", "sample", "sample_id", "sample_name", "sample_barcode"),
    *("tumor_sample", "tumour_sample", "tumor_id", "tumour_id"),
)
PATIENT_HEADERS = ("patient", "patient_id", "case_id", "donor", "donor_id", "individual", "subject")
_CHANGE_PATTERN = r"[^\t]+\t\d[\d.,e+]*\t([acgtn]+|-|true)\t([acgtn]+|-|true)(\t|$)"

MAF = Layout(
    "a mutation table",
    {
        "sample": (*SAMPLE_HEADERS, *PATIENT_HEADERS),
        "chrom": ("Chromosome", "chrom", "chr", "contig", "seqnames", "chromosome_name"),
        "pos": ("Start_Position", "pos", "position", "start", "start_pos", "pos_start"),
        "ref": ("Reference_Allele", "ref", "ref_allele", "reference", "ref_base"),
        "alt": (
            *("Tumor_Seq_Allele2", "alt", "mut", "alt_allele", "alternate_allele", "alternate"),
            *("variant_allele", "mutant_allele", "tumor_allele", "tumour_allele", "alt_base"),
            "var",
        ),
        "other_alt": ("Tumor_Seq_Allele1",),
        "patient": PATIENT_HEADERS,
        "cancer_type": ("cancer_type",),
        "filter": ("FILTER",),
        "build": ("NCBI_Build", "build", "genome_build"),
        "status": ("Mutation_Status", "somatic_status"),
        "validation": ("Validation_Status",),
        "vaf": ("t_vaf", "vaf", "tumor_vaf", "tumour_vaf", "tumor_f", "i_TumorVAF_WU"),
        "alt_count": ("t_alt_count", "alt_count"),
        "ref_count": ("t_ref_count", "ref_count"),
        "depth": ("t_depth",),
        "population_af": ("gnomAD_AF", "gnomADe_AF", "gnomADg_AF", "ExAC_AF", "population_af"),
    },
    ("sample", *_CHANGE),
    _KINDS,
    positional=("sample", *_CHANGE),
    row_pattern=rf"[^\t]+\t{_CHANGE_PATTERN}",
)
CHANGE_LIST = replace(
    MAF,
    name="a list of changes",
    required=_CHANGE,
    positional=_CHANGE,
    row_pattern=_CHANGE_PATTERN,
)
ICGC = Layout(
    "an ICGC mutation table",
    {
        "sample": ("icgc_sample_id", "icgc_specimen_id", "icgc_donor_id"),
        "chrom": ("chromosome",),
        "pos": ("chromosome_start",),
        "ref": ("reference_genome_allele", "mutated_from_allele"),
        "alt": ("mutated_to_allele",),
        "patient": ("icgc_donor_id",),
        "cancer_type": ("project_code",),
        "build": ("assembly_version",),
        "alt_count": ("mutant_allele_read_count",),
        "depth": ("total_read_count",),
    },
    MAF.required,
    _KINDS,
)
COSMIC = Layout(
    "a COSMIC export",
    {
        # Names such as "2" recur from study to study; the identifier does not.
        "sample": ("COSMIC_SAMPLE_ID", "ID_sample", "SAMPLE_NAME"),
        "chrom": ("CHROMOSOME",),
        "pos": ("GENOME_START",),
        "ref": ("GENOMIC_WT_ALLELE",),
        "alt": ("GENOMIC_MUT_ALLELE",),
        "patient": ("INDIVIDUAL_ID",),
        "cancer_type": ("cancer_type", "PRIMARY_SITE"),
        "confirmation": ("MUTATION_SOMATIC_STATUS",),
        "snp": ("SNP",),
        "sample_type": ("SAMPLE_TYPE",),
        "screen": ("POSITIVE_SCREEN",),
    },
    MAF.required,
    _KINDS,
)
WITH_SAMPLES = (MAF, ICGC, COSMIC)
ROLES = tuple(MAF.columns)


def check_roles(columns: Mapping[str, str]) -> None:
    for role in columns:
        if role not in ROLES:
            raise InputError(f"--column has no role {role}", f"The roles are {', '.join(ROLES)}")
