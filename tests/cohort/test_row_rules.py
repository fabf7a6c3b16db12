import pytest
from hypothesis import given
from hypothesis import strategies as st

import mutsift
from handmade import bases, genome, observed, other, sites, skipped, snv
from mutsift import InputError
from mutsift.cohort.ledger import Reason
from mutsift.cohort.tables import skipped_rows
from mutsift.cohort.variants import trimmed_change
from mutsift.reference.contigs import Contigs

DNA = st.text("ACGT", min_size=1, max_size=6)


@given(DNA, DNA, DNA, DNA)
def test_trimming_keeps_the_mutated_sequence(before, ref, alt, after):
    new_ref, new_alt, shift, flaw = trimmed_change(ref, alt, "")
    if ref == alt:
        assert flaw == Reason.same_as_reference
        return
    sequence, start = before + ref + after, len(before) + shift + (new_ref == "-")
    new_ref, new_alt = new_ref.strip("-"), new_alt.strip("-")
    assert sequence[start : start + len(new_ref)] == new_ref
    assert sequence[:start] + new_alt + sequence[start + len(new_ref) :] == before + alt + after
    assert not (new_ref and new_alt) or (new_ref[0] != new_alt[0] and new_ref[-1] != new_alt[-1])


@pytest.mark.parametrize(
    ("allele1", "allele2", "expected"),
    [
        ("C", "T", "T"),
        ("T", "C", "T"),
        ("T", "", "T"),
        ("T", "-", "T"),
        ("C", "-", "-"),
        ("A", "T", "T"),
    ],
)
def test_the_tumour_allele_is_the_one_that_differs(allele1, allele2, expected):
    assert trimmed_change("C", allele2, allele1)[1] == expected


def test_contig_aliases_name_one_site(shop):
    chrom, pos = site = sites()[0]
    names = [chrom, f"chr{chrom}", f"Chr{chrom}"]
    rows = [(f"S{n}", name, pos, bases(site), other(bases(site))) for n, name in enumerate(names)]
    assert observed(shop.read(rows)) == [3]


def test_23_is_x_only_where_no_contig_is_23():
    assert Contigs(["chr22", "chrX", "chrY"], [9] * 3).find(["23", "24", "X"]).tolist() == [1, 2, 1]
    assert Contigs(["23", "X", "Y"], [9] * 3).find(["chr23", "24"]).tolist() == [0, -1]


def test_foreign_contigs_show_both_sides(shop):
    with pytest.raises(InputError, match=r"scaffold_9.*this one has 1"):
        shop.read([("S", "scaffold_9", 5, "A", "C")])


def test_filter_flags(shop):
    flags = [
        "PASS",
        ".",
        "wga",
        "native_wga_mix",
        "Tier4",
        "oxog",
        "wga,oxog",
        "oxog;lowq",
        "Tier5",
    ]
    rows = [snv("S", index, flag) for index, flag in enumerate(flags)]
    cohort = shop.read(rows, "FILTER")
    assert skipped(cohort) == {"failed_filter": 4}
    assert cohort.account.findings["failed_filter_flags"] == {"Tier5": 1, "lowq": 1, "oxog": 3}
    assert skipped(shop.read(rows, "FILTER", allow_filter=["OxoG,tier5"])) == {"failed_filter": 1}
    assert skipped(shop.read(rows, "FILTER", allow_filter=["any"])) == {}


def test_only_somatic_calls_count(shop):
    states = ["Somatic", "", "Unknown", "Germline", "LOH", "None"]
    cohort = shop.read([snv("S", n, state) for n, state in enumerate(states)], "Mutation_Status")
    assert skipped(cohort) == {"not_somatic": 2, "loss_of_heterozygosity": 1}


def test_min_vaf_keeps_the_threshold_and_rows_without_counts(shop):
    rows = [snv("S", 0, 9, 91), snv("S", 1, 10, 90), snv("S", 2, "", "")]
    cohort = shop.read(rows, "t_alt_count t_ref_count", min_vaf=0.1)
    assert skipped_rows(cohort)[["line", "reason"]].to_numpy().tolist() == [[2, "low_vaf"]]
    with pytest.raises(InputError, match="--min-vaf"):
        shop.read([snv("S", 0)], min_vaf=0.1)


def test_the_population_filter_names_the_recurrent_sites_it_removes(shop):
    rows = [snv(name, 0, 0.02) for name in "ABC"] + [snv("A", 1, 0.0001), snv("A", 2, "")]
    cohort = shop.read(rows, "gnomAD_AF", max_population_af=0.001)
    assert skipped(cohort) == {"common_in_population": 3}
    (site,) = cohort.account.findings["recurrent_sites_removed_as_common"]
    assert site.startswith("{}:{} ".format(*sites()[0]))


@pytest.mark.parametrize(("form", "removed"), [("bed", 2), ("positions", 2), ("vcf", 1)])
def test_excluded_sites(shop, form, removed):
    chrom, pos = site = sites()[0]
    ref = bases(site)
    text = {
        "bed": f"track name=x\nchr{chrom}\t{pos - 1}\t{pos}\nchr{chrom}\t{pos}\t{pos + 1}\n",
        "positions": f"chrom,pos\n{chrom},{pos}\n",
        "vcf": "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        f"{chrom}\t{pos}\t.\t{ref}\t{other(ref, 3)},{other(ref)}\t.\t.\t.\n",
    }[form]
    (shop.folder / "sites").write_text(text)
    rows = [snv("A", 0), snv("B", 0, step=2), snv("C", (chrom, pos - 1)), snv("A", 1)]
    cohort = shop.read(rows, exclude_sites=shop.folder / "sites")
    assert skipped(cohort) == {"excluded_site": removed}


def wrong(sample, index):
    _, chrom, pos, ref, _ = snv(sample, index)
    return sample, chrom, pos, other(ref, 2), other(ref)


def test_a_few_wrong_reference_alleles_are_skipped_and_listed(shop):
    cohort = shop.read([snv("S", index) for index in range(9)] + [wrong("S", 9)])
    assert skipped(cohort) == {"reference_mismatch": 1}
    (listed,) = cohort.account.findings["reference_mismatches"]
    assert (listed["file"], listed["line"]) == ("cohort.maf", 11)
    assert (listed["ref"], listed["genome"]) == (wrong("S", 9)[3], bases(sites()[9]))


def test_every_base_of_a_deletion_is_checked(shop):
    site = sites()[20]
    deletion = ("S", *site, bases(site, 2) + other(bases(site, 3)[2]), "-")
    cohort = shop.read([snv("S", index) for index in range(10)] + [deletion])
    assert cohort.account.findings["reference_mismatches"][0]["pos"] == site[1] + 2


def test_over_a_tenth_wrong_stops_the_run(shop):
    with pytest.raises(InputError, match=r"line 10: 2 of 10 .* another genome build"):
        shop.read([snv("S", index) for index in range(8)] + [wrong("S", 8), wrong("S", 9)])


def test_one_file_on_the_wrong_build_is_found_among_many(shop):
    good = shop.maf([snv("A", index) for index in range(300)], name="good.maf")
    bad = shop.maf([wrong("B", index) for index in range(6)], name="bad.maf")
    with pytest.raises(InputError, match=r"bad\.maf"):
        mutsift.read_cohort([good, bad], shop.reference)


def test_a_position_beyond_the_contig_is_a_mismatch(shop):
    beyond = ("S", "1", len(genome()["1"]) + 1, "A", "C")
    assert skipped(shop.read([*(snv("S", n) for n in range(12)), beyond])) == {
        "reference_mismatch": 1
    }


def test_a_padded_snv_is_an_snv(shop):
    chrom, pos = sites()[0]
    ref = bases((chrom, pos - 1), 3)
    padded = ("B", chrom, pos - 1, ref, ref[0] + other(ref[1]) + ref[2])
    assert observed(shop.read([snv("A", 0), padded])) == [2]
