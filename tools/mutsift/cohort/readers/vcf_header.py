"""What a VCF's header says: which columns are tumours, whose they are, and on which build."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mutsift.cohort.readers.rows import BUILD_SEPARATOR, UNNAMED, GermlineFile, is_generic
from mutsift.errors import some_of
from mutsift.io.sources import Source
from mutsift.reference.contigs import Contigs, build_named

FIXED_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")

_NORMAL_NAME = re.compile(r"(?<![a-z])(normal|germline)(?![a-z])|^TCGA-\w\w-\w{4}-1\d", re.I)
_TUMOUR_NAME = re.compile(r"(?<![a-z])tumou?r(?![a-z])|^TCGA-\w\w-\w{4}-0\d", re.I)
_BUILD_WORD = re.compile(r"(?<![a-z\d])(?:grc[hm]|hg|hs|mm|b|chm)\d\d(?!\d)", re.I)
# A command line's option that names the tumour, as in `--RGSM-tumor T1` or `tumor_sample_name=T1`.
_TUMOUR_OPTION = re.compile(r"umou?r(?:[-_]sample)?(?:[-_](?:name|id))?[ =]([^\s\",>]+)")


@dataclass(frozen=True)
class VcfHeader:
    """`tumours` and `normals` count from the first sample column, and may leave some out."""

    text: str
    width: int  # cells in a record
    columns: list[str]
    aliases: list[str]
    tumours: list[int]
    normals: list[int]
    is_picked: bool  # --tumor-sample names a column

    def sample_name(self, column: int) -> str:
        # VarScan numbers the columns of every file from Sample1.
        is_numbered = self.columns == ["Sample1"] and "##source=VarScan" in self.text
        name = self.aliases[column]
        return UNNAMED if is_numbered or is_generic(name) else name

    @property
    def is_merged(self) -> bool:
        return "##bcftools_merge" in self.text

    @cached_property
    def is_mutect2(self) -> bool:
        return bool(re.search(r"\n##(?i:source=Mutect2|Mutect ?Version=2)", self.text))

    @property
    def says_one_patient(self) -> bool:
        """Mutect2 calls several tumours together only if they are one person's."""
        named = _declared(self.text, "tumou?r")
        return (
            self.is_mutect2
            and len(self.tumours) > 1
            and all(self.columns[at] in named for at in self.tumours)
        )

    @cached_property
    def is_unfiltered(self) -> bool:
        return "##filtering_status=Warning" in self.text and not re.search(
            "\n##(source=FilterMutectCalls|filtering_status=These)", self.text
        )

    @property
    def is_germline_callers(self) -> bool:
        """A somatic caller may be built on a germline one, and keep its lines."""
        signs = r"\n##(source=HaplotypeCaller|DeepVariant_version|content=.*germl)"
        somatic = r"\n##(?i:source=.*somatic|FILTER=<ID=germline)"
        return bool(re.search(signs, self.text)) and not re.search(somatic, self.text)

    @property
    def fraction_keys(self) -> tuple[str, ...]:
        """Where INFO holds the allele fraction. AF is mostly a count over genotypes."""
        return ("VAF", "TUMOR_AF", *["AF"] * ("\n##source=lofreq" in self.text))

    @cached_property
    def vep_fields(self) -> list[str]:
        described = re.search(r'\n##INFO=<ID=CSQ,.*Format: ([^"]+)', self.text)
        return described[1].split("|") if described else []

    @cached_property
    def build(self) -> str:
        """Each build that the header names, by a length or in words, joined by " or "."""
        pattern = r"\n##contig=<ID=((?:chr)?1|NC_000001\.\d+),.*?length=(\d{1,10})\b"
        first = re.search(pattern, self.text)
        builds = {_build_with(first[1], int(first[2])) if first else ""}
        said = re.findall(r"\n##(?:reference|assembly)=(.*)", self.text)
        said += re.findall(r"assembly=([^,>]*)", self.text)[:1]
        for text in said:
            # The file's name decides, as a folder may be named after another build.
            words = _BUILD_WORD.findall(text)
            builds.add(build_named(words[-1]) or "" if words else "")
        return BUILD_SEPARATOR.join(sorted(builds - {""}))


@lru_cache(maxsize=64)
def _build_with(contig: str, length: int) -> str:
    return Contigs([contig], [length]).build or ""


def interpret_header(
    source: Source, text: str, names: list[str], chosen: tuple[str, ...]
) -> VcfHeader:
    """`text` is the ## lines, `names` the #CHROM line, and `chosen` is from --tumor-sample."""
    columns = names[len(FIXED_COLUMNS) :]
    if len(set(columns)) < len(columns):
        raise source.error("two sample columns have the same name", "Rename one")
    aliases = _aliases(text, columns)
    picked = {c for c, alias in zip(columns, aliases, strict=True) if {c, alias} & set(chosen)}
    if not picked and re.search(r"\n##content=.*germline", text):
        cause = "its header says that these are germline calls, not somatic ones"
        remedy = "Give the somatic caller's file, or name the tumour with --tumor-sample"
        raise GermlineFile(cause, f"{remedy} ({some_of(columns)})", path=source.name)
    roles = _roles(text, columns, aliases, picked)
    tumours, normals = ([at for at, c in enumerate(columns) if c in role] for role in roles)
    return VcfHeader(text, len(names), columns, aliases, tumours, normals, bool(picked))


def is_role(name: str) -> bool:
    return is_generic(name) or name.upper() == "NORMAL"


def _declared(text: str, role: str) -> set[str]:
    return {name.strip() for name in re.findall(rf"\n##{role}_sample=(.+)", text)}


def _entries(text: str, key: str) -> list[dict[str, str]]:
    """The pairs of each line such as ##SAMPLE=<ID=TUMOUR,SampleName=PD1a>."""
    lines = re.findall(rf"\n##{key}=<(.*)>", text)
    pairs = (re.findall(r'(\w+)=("[^"]*"|<[^>]*>|[^,]*)', line) for line in lines)
    return [{name.lower(): value.strip('"') for name, value in each} for each in pairs]


def _aliases(text: str, columns: list[str]) -> list[str]:
    """Each column's sample: the name that the header gives it, or else the column's own."""
    named = dict(re.findall(r'\n##(TUMOR|NORMAL)="Sample=([^,"]+)', text))
    for role, name in re.findall(r"\n##(tumor|normal)_sample=(.+)", text):
        named.setdefault(role.upper(), name.strip())
    for entry in _entries(text, "SAMPLE"):
        column = entry.get("id", "")
        other = (entry.get("name") or entry.get("sampletcgabarcode")) if is_role(column) else ""
        if name := entry.get("samplename") or other:
            named[column] = name
    return [named.get(column, column) for column in columns]


def _roles(
    text: str, columns: list[str], aliases: list[str], picked: set[str]
) -> tuple[set[str], set[str]]:
    """The columns that are known to be tumours, and those known to be normals."""
    tumours, normals = _declared(text, "tumou?r"), _declared(text, "normal")
    if tumours.isdisjoint(columns):
        tumours.update(_TUMOUR_OPTION.findall(text))
    for entry in _entries(text, "PEDIGREE"):
        if "original" in entry:
            tumours.add(entry.get("derived") or entry.get("id", ""))
            normals.add(entry["original"])
    for entry in _entries(text, "SAMPLE"):
        role = entry.get("genomes", "").lower()
        if role in ("tumor", "tumour", "germline"):
            (normals if role == "germline" else tumours).add(entry.get("id", ""))
    every = set(columns)
    # In a pedigree, a primary tumour is the original of its metastasis.
    tumours, normals = tumours & every, (normals - tumours) & every
    # `bcftools merge` keeps only the first file's header lines, and so hides the other tumours.
    may_hide_tumours = bool(tumours) and "##bcftools_merge" in text
    is_pair = len(columns) == 2
    named_tumours: set[str] = set()
    for column, alias in zip(columns, aliases, strict=True):
        says = [bool(p.search(column) or p.search(alias)) for p in (_TUMOUR_NAME, _NORMAL_NAME)]
        if column not in tumours and column not in normals and says[0] != says[1]:
            (named_tumours if says[0] else normals).add(column)
    if is_pair and not tumours:
        tumours = named_tumours
    if picked:
        return picked, every - picked if is_pair and tumours != every else normals - picked
    if is_pair and tumours and not may_hide_tumours:
        return tumours, every - tumours
    if not tumours and len(every - normals) == 1:
        return every - normals, normals
    return tumours, normals
