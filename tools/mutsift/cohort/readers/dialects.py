"""The headers under which mutation tables keep what we need."""

from collections.abc import Mapping
from dataclasses import replace

from mutsift.cohort.readers.evidence import POPULATION_KEY
from mutsift.errors import InputError
from mutsift.io.layouts import Kind, Layout

_NUMBERS = (
    *("vaf", "alt_count", "ref_count", "depth", "population_af"),
    *("normal_vaf", "normal_alt_count", "normal_ref_count", "normal_depth"),
)
_KINDS: dict[str, Kind] = {"pos": "integer", **dict.fromkeys(_NUMBERS, "optional_number")}
_CHANGE = ("chrom", "pos", "ref", "alt")
SAMPLE_HEADERS = (
    *("Tumor_Sample_Barcode", "sample", "sample_id", "sample_name", "sample_barcode"),
    *("tumor_sample", "tumour_sample", "tumor_id", "tumour_id", "DepMap_ID", "ModelID"),
)
PATIENT_HEADERS = ("patient", "patient_id", "case_id", "donor", "donor_id", "individual", "subject")
_CHANGE_PATTERN = r"[^\t]+\t\d[\d.,e+]*\t([acgtn]+|-|true)\t([acgtn]+|-|true)(\t|$)"
OTHER_INFO = r"otherinfo\d*"


def _of_tumour(*names: str) -> tuple[str, ...]:
    return tuple(f"{whose}{name}" for whose in ("t_", "tumor_", "tumour_", "") for name in names)


def _of_normal(*names: str) -> tuple[str, ...]:
    return tuple(f"{whose}{name}" for whose in ("n_", "normal_") for name in names)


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
            *("var", "Tumor_Seq_Allele1"),
        ),
        "other_alt": ("Tumor_Seq_Allele1",),
        "patient": PATIENT_HEADERS,
        "cancer_type": ("cancer_type",),
        "filter": ("FILTER",),
        "build": ("NCBI_Build", "build", "genome_build"),
        "status": ("Mutation_Status", "somatic_status"),
        "validation": ("Validation_Status",),
        "vaf": ("t_vaf", "vaf", "tumor_vaf", "tumour_vaf", "tumor_f", "i_TumorVAF_WU", "t_AF"),
        "alt_count": _of_tumour("alt_count", "alt_reads", "var_count", "var_reads", "alt_depth"),
        "ref_count": _of_tumour("ref_count", "ref_reads", "ref_depth"),
        "depth": _of_tumour("depth", "dp", "total_reads"),
        "normal_allele": ("Match_Norm_Seq_Allele2",),
        "normal_other_allele": ("Match_Norm_Seq_Allele1",),
        "normal_vaf": _of_normal("vaf", "af"),
        "normal_alt_count": _of_normal("alt_count", "alt_reads", "var_count", "var_reads"),
        "normal_ref_count": _of_normal("ref_count", "ref_reads"),
        "normal_depth": _of_normal("depth", "dp"),
        "population_af": ("population_af",),
    },
    ("sample", *_CHANGE),
    _KINDS,
    positional=("sample", *_CHANGE),
    row_pattern=rf"[^\t]+\t{_CHANGE_PATTERN}",
    matching={POPULATION_KEY: "optional_number", OTHER_INFO: "text"},
    spanning=OTHER_INFO,
)
CHANGE_LIST = replace(
    MAF,
    name="a list of changes",
    required=_CHANGE,
    positional=_CHANGE,
    row_pattern=_CHANGE_PATTERN,
)
ANNOVAR = replace(
    MAF,
    name="an ANNOVAR table",
    columns={
        **MAF.columns,
        "annotation": (
            *("Func.refGene", "Func.refGeneWithVer", "Func.ensGene", "Func.knownGene"),
            *("Otherinfo", "Otherinfo1"),
        ),
    },
    required=(*_CHANGE, "annotation"),
    positional=(),
)
VEP = Layout(
    "a table of VEP",
    {
        "name": ("Uploaded_variation",),
        "location": ("Location",),
        "alt": ("Allele",),
        "ref": ("REF_ALLELE", "USED_REF"),
        "sample": ("IND", *SAMPLE_HEADERS),
        "zygosity": ("ZYG",),
        "consequence": ("Consequence",),
        "codons": ("Codons",),
        "extra": ("Extra",),
    },
    ("name", "location", "alt"),
    matching={POPULATION_KEY: "optional_number"},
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
        "gene": ("GENE_SYMBOL",),
    },
    MAF.required,
    _KINDS,
)
# The last two hold one tumour each, unless they say otherwise.
LAYOUTS = (MAF, ICGC, COSMIC, ANNOVAR, VEP)
ROLES = tuple(MAF.columns)


def check_roles(columns: Mapping[str, str]) -> None:
    for role in columns:
        if role not in ROLES:
            raise InputError(f"--column has no role {role}", f"The roles are {', '.join(ROLES)}")
