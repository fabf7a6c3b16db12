"""What `--profile` makes of each kind of file."""

import numpy as np
import pytest

import mutsift
from background.slow import CHANNELS, pan_cancer_rates
from mutsift.background.profile import bundled_profiles, singletons
from mutsift.background.profile_files import channel_sites
from mutsift.background.supplied_profile import read_profile
from support import REAL_DATA, TEST_DATA, needs_real_data

SIGNATURES = REAL_DATA / "formats/signatures"
FIRST = np.arange(1, 97) / np.arange(1, 97).sum()
SECOND = FIRST[::-1]


def write(folder, header, *columns, label=str, separator="\t"):
    """A table in alphabetical order, which is not that of CHANNELS."""
    rows = sorted(zip(CHANNELS, *columns, strict=True))
    lines = [header, *("\t".join([label(row[0]), *map(str, row[1:])]) for row in rows)]
    (folder / "profile.dat").write_text("\n".join(lines).replace("\t", separator) + "\n")
    return folder / "profile.dat"


def shares(rates, territory):
    mutations = rates * channel_sites(territory)
    return mutations / mutations.sum()


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


def split(label):
    return f"{label[2:5]}\t{label[0]}{label[2]}{label[6]}"


def other_strand(label):
    return f"{label[6]}{label[1:6]}{label[0]}".translate(str.maketrans("ACGT", "TGCA"))


@pytest.fixture
def cohort(shop):
    sheet = TEST_DATA / "samples.tsv"
    return mutsift.read_cohort(TEST_DATA / "cohort.maf", shop.reference, samples=sheet)


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Type\tSBS1\tSBS5", {}),
        ("Type\tSBS1\tSBS5", {"label": other_strand}),
        ("\tSBS1\tSBS5", {}),
        ("MutationType\tsbs1\tsbs5", {"label": str.lower, "separator": ";"}),
        ("Type\tSubType\tSBS1\tSBS5", {"label": split, "separator": ", "}),
        (
            "Substitution Type\tTrinucleotide\tSomatic Mutation Type\tSBS 1\tSBS 5\t\t",
            {"label": lambda label: f"{split(label)}\t{label}"},
        ),
    ],
)
@pytest.mark.parametrize("territory", ["genome", "exome"])
def test_a_mixture_gives_back_its_shares_in_its_territory(tmp_path, header, options, territory):
    path = write(tmp_path, header, FIRST, SECOND, **options)
    rates = read_profile(path, "SBS1=3, SBS5=7", territory).rates(burden=2)
    assert shares(rates, territory) == close(0.3 * FIRST + 0.7 * SECOND)
    exome = channel_sites("exome")
    assert (rates * exome).sum() == close(2 * exome.sum() / 3 / 1e6)


def test_a_shape_takes_each_groups_burden(tmp_path, cohort):
    given = read_profile(write(tmp_path, "Type\tSBS1", FIRST), territory="genome")
    totals = []
    for group in cohort.groups():
        (count, exposure), rates = singletons(group), given.rates(group)
        assert shares(rates, "genome") == close(FIRST)
        assert (rates * exposure).sum() == close(count.sum())
        totals.append(rates.sum())
    assert max(totals) > 1.2 * min(totals)


def test_mutagene_counts_are_rates_only_with_a_cohort_size(tmp_path, caplog):
    counts = np.arange(1, 97)
    rates = read_profile(write(tmp_path, "#NSAMPLES\t50", counts)).rates()
    assert rates[CHANNELS.index("A[C>A]A")] == close(1 / 50 / 1_614_930)
    assert rates[CHANNELS.index("T[T>G]T")] == close(96 / 50 / 1_756_413)
    assert not caplog.text
    rates = read_profile(write(tmp_path, "", counts)).rates()
    assert shares(rates, "mutagene") == close(FIRST)
    assert "gives only a shape" in caplog.text


def test_no_rate_is_zero_and_thin_counts_keep_their_total(tmp_path):
    counts = (np.arange(96) == 40) * 7
    rates = read_profile(write(tmp_path, "#NSAMPLES\t2", counts)).rates()
    assert rates.min() > 0
    assert (rates * channel_sites("mutagene")).sum() == close(3.5)
    signature = np.where(np.arange(96) < 4, 0.25, 0)
    rates = read_profile(write(tmp_path, "Type\tS", signature), territory="exome").rates(burden=1)
    assert rates.min() > 1e-11
    assert shares(rates, "exome")[:4] == close(signature[:4], 1e-3)


def test_a_cancer_type_takes_its_own_rows_or_else_the_pools(shop, cohort):
    rates = {"all": 1e-6, "COLON": 2e-6}
    rows = [(group, channel, rate) for group, rate in rates.items() for channel in CHANNELS]
    path = shop.table("profile.tsv", "group channel rate", rows)
    model = mutsift.mutability_model(shop.reference, profile=path)
    table = mutsift.score_mutations(cohort, level="nucleotide", per_type=True, model=model).table
    table = table[table["ref"].isin(list("ACGT")) & table["alt"].isin(list("ACGT"))]
    assert set(table["mutability"][table["group"] == "colon"]) == {2e-6}
    assert set(table["mutability"][table["group"] != "colon"]) == {1e-6}
    assert set(read_profile(path, "colon").rates(cohort)) == {2e-6}


@pytest.mark.parametrize(
    ("territory", "total"), [("genome", 20_000), ("exome", 20_000), ("exome", 200)]
)
def test_a_matrix_is_summed_and_its_territory_told(tmp_path, caplog, territory, total):
    generator, unsure = np.random.default_rng(0), []
    for name, profile in bundled_profiles().items():
        counts = generator.multinomial(total, shares(profile.rate, territory), size=2)
        path = write(tmp_path, "MutationType\tA\tB\tnone", *counts, np.zeros(96, int))
        caplog.clear()
        try:
            rates = read_profile(path).rates(burden=1)
        except mutsift.InputError as error:
            unsure.append(str(error))
            continue
        assert f"from whole {territory}s" in caplog.text, name
        summed = counts.sum(axis=0) / 2 / total
        assert shares(rates, territory) == pytest.approx(summed, abs=32 / total)
    assert len(unsure) <= 3
    assert all("Add --profile-territory" in message for message in unsure)


def test_bundled_names():
    for name in ("pan-cancer", "pancancer", "Pan_Cancer", "TCGA"):
        assert list(read_profile(name).rates()) == list(pan_cancer_rates().values())
    skin = read_profile("tcga-skcm").rates()
    assert CHANNELS[shares(skin, "exome").argmax()] == "T[C>T]C"
    assert (read_profile("tcga").by_group["SKCM"] == skin).all()
    with pytest.raises(mutsift.InputError, match=r"neither a file nor a bundled.*BRCA"):
        read_profile("breast")


@pytest.mark.parametrize(
    ("spoil", "signature", "cause"),
    [
        (str, None, "holds 2 signatures"),
        (str, "SBS9", "no column or group SBS9"),
        (str, "SBS1=0,3,SBS5=0,7", "a share for every name or none"),
        (str, "SBS1=-1,SBS5=2", "'-1' is no share"),
        (str, "SBS1=0", "every share is 0"),
        (lambda text: text[: text.index("T[T>G]T")], "SBS1", r"lacks T\[T>G\]T"),
        (lambda text: text.replace("A[C>A]C", "A[C>A]A"), "SBS1", "line 3: this channel came"),
        (lambda text: text.replace("A[C>A]C", "AC>CA"), "SBS1", "line 3: 'AC>CA' is no channel"),
        (lambda text: text.replace("A[C>A]C\t", "A[C>A]C\t-"), "SBS1", "line 3: a value is"),
        (lambda text: "#NSAMPLES\tmany\n" + text, "SBS1", "no number of patients"),
        (lambda text: "gene\tscore\nTP53\t1\n", None, "found no header"),
    ],
)
def test_bad_files_and_choices_are_named(tmp_path, spoil, signature, cause):
    path = write(tmp_path, "Type\tSBS1\tSBS5", FIRST, SECOND)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(mutsift.InputError, match=cause):
        read_profile(path, signature)


@needs_real_data
@pytest.mark.parametrize(
    "name",
    [
        "COSMIC_v3.4_SBS_GRCh37_exome.txt",
        "COSMIC_v3.6_SBS_GRCh37.txt",
        "sigProfiler_SBS_signatures_2019_05_22.csv",
    ],
)
def test_cosmic_releases_and_territories_give_the_same_rates(name):
    expected, found = (
        read_profile(SIGNATURES / each, "SBS1=0.3,SBS5=0.7" if "exome" not in name else "SBS5")
        for each in ("COSMIC_v3.4_SBS_GRCh37.txt", name)
    )
    assert found.rates(burden=1) == close(expected.rates(burden=1), 0.01)


@needs_real_data
@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("COSMIC_v2_SBS_GRCh37.txt", "Signature 1"),
        ("mutagene_A_1.profile", None),
        ("mutagene_ICGC_100.counts", None),
        ("sigprofiler_SBS96_matrix.txt", None),
        ("sigprofiler_SBS96_matrix.txt", "SP.Syn.Abst.2"),
    ],
)
def test_other_real_files_give_positive_rates(name, signature):
    assert read_profile(SIGNATURES / name, signature).rates(burden=1).min() > 0
