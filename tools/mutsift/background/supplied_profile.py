"""A profile that the user supplies in place of the cohort's own: what `--profile` means."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mutsift.arrays import Array
from mutsift.background.profile import (
    PAN_CANCER,
    bundled_profiles,
    scaled_to,
    shrunken_rates,
    singletons,
)
from mutsift.background.profile_files import Spectra, burden_of, channel_sites, read_spectra
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, some_of
from mutsift.io.layouts import header_key
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import FRAME_NAME, TableLike, name_of
from mutsift.reference.contexts import SUBSTITUTIONS

log = logging.getLogger(__name__)

# Fewer mutations than this have no reliable spectrum, but few genomes have so few.
LEAST_GENOME_MUTATIONS = 500
# Fewer signatures than this do not add up to anything like a tumour's spectrum.
CATALOGUE_SIGNATURES = 20
# The bundled types' spectra lie below the first in an exome, and above the second in a genome.
MOST_EXOME_LIKENESS, LEAST_GENOME_LIKENESS = 0.4, 0.53

EVERY_TCGA_TYPE = "tcga"
# Signatures hold values like 1e-18. No channel gets less than this share of its pan-cancer rate.
LEAST_RELATIVE_RATE = 1e-3


def assumed_territory(spectra: Spectra, origin: str) -> str:
    """The name of the territory, for `channel_sites`."""
    if spectra.is_mutagene:
        return "mutagene"
    total, unsaid = spectra.values.sum(axis=0), "it does not say where its mutations were counted"
    likeness, is_catalogue = _genome_likeness(total), len(spectra.names) >= CATALOGUE_SIGNATURES
    if spectra.are_counts and total.sum() < LEAST_GENOME_MUTATIONS:
        territory, reason = "exome", "being so few"
    elif not spectra.are_counts and not (is_catalogue and likeness < MOST_EXOME_LIKENESS):
        territory, reason = "genome", "as COSMIC's usually are"
    elif not MOST_EXOME_LIKENESS <= likeness <= LEAST_GENOME_LIKENESS:
        territory = "exome" if likeness < MOST_EXOME_LIKENESS else "genome"
        reason = "judging by their contexts"
    else:
        raise InputError(unsaid, "Add --profile-territory genome, or exome", path=origin)
    log.warning(
        f"{origin}: {unsaid}. They were taken to be from whole {territory}s, {reason}; "
        "say so or otherwise with --profile-territory."
    )
    return territory


def _genome_likeness(spectrum: Array) -> float:
    """How far a spectrum leans from the exome's contexts (0) to the genome's AT-rich ones (1)."""
    genome, exome = (
        np.mean([_pattern(each.rate * sites) for each in bundled_profiles().values()], axis=0)
        for sites in map(channel_sites, ("genome", "exome"))
    )
    lean = genome - exome
    return float(lean @ (_pattern(spectrum) - exome) / (lean @ lean))


def _pattern(values: Array) -> Array:
    """Log shares, each relative to the other contexts of its substitution."""
    # The constant keeps empty channels from outweighing the rest.
    logs = np.log(values / values.sum() + 5e-4).reshape(len(SUBSTITUTIONS), -1)
    return (logs - logs.mean(axis=1, keepdims=True)).ravel()


@dataclass(frozen=True, eq=False)
class SuppliedProfile:
    """Rates by group. Those of a shape are right only in proportion to each other."""

    origin: str
    by_group: dict[str, Array]
    is_shape: bool

    def rates(self, cohort: Cohort | None = None, burden: float | None = None) -> Array:
        """The rates of the cohort's cancer type, else the pool's.

        They are scaled to `burden` if there is one; otherwise a shape takes the cohort's.
        """
        name = POOLED if cohort is None else cohort.name
        found = _named(name, self.by_group) or _named(POOLED, self.by_group)
        if found is None:
            cause = f"there is no group {name} among {some_of(self.by_group)}"
            raise InputError(cause, "Choose one with --signature", path=self.origin)
        rates = self.by_group[found]
        if burden is not None:
            return at_burden(rates, burden)
        if not self.is_shape:
            return rates
        if cohort is not None:
            return scaled_to(rates, *singletons(cohort))
        usual = burden_of(bundled_profiles()[PAN_CANCER].rate)
        log.warning(
            f"{self.origin} gives only a shape. It was scaled to the pan-cancer burden, "
            f"{usual:.3g} substitutions per Mb; set another with --burden."
        )
        return at_burden(rates, usual)


def at_burden(rates: Array, burden: float) -> Array:
    return rates * (burden / burden_of(rates))


def read_profile(
    profile: TableLike,
    signature: str | Mapping[str, float] | None = None,
    territory: str | None = None,
) -> SuppliedProfile:
    """Read a file or a bundled name.

    `signature` chooses among its columns or groups, or mixes them: `SBS1=0.3,SBS5=0.7`.
    `territory`, `genome` or `exome`, is where its counts or fractions were taken.
    """
    origin = name_of(profile)
    is_file = origin in (STANDARD_STREAM, FRAME_NAME) or (
        Path(origin).exists() and not Path(origin).is_dir()
    )
    spectra = read_spectra(profile) if is_file else _bundled(origin)
    origin = Path(origin).name
    # Fractions say nothing about a burden, whatever cohort they came from.
    has_burden = spectra.patients is not None and not np.isclose(spectra.values.sum(), 1, atol=0.01)
    is_shape = not (spectra.are_rates or has_burden)
    if not spectra.values.any():
        raise InputError("every value is 0", "Give a profile with mutations", path=origin)
    if spectra.are_rates:
        if territory is not None:
            cause = "it holds rates per site, which need no territory"
            raise InputError(cause, "Leave out --profile-territory", path=origin)
        exposure = np.ones(spectra.values.shape[1])
    else:
        sites = channel_sites(territory or assumed_territory(spectra, origin))
        exposure = sites * float(spectra.patients or 1)

    def rates_of(name: str, values: Array) -> Array:
        if not values.any():
            raise InputError(
                f"{name} is 0 in every channel", "Give one with mutations", path=origin
            )
        if spectra.are_counts and not values.all():
            return shrunken_rates(values, exposure)
        return values / exposure

    columns = dict(zip(spectra.names, spectra.values, strict=True))
    if signature is not None:
        shares = _shares(signature, columns, origin)
        # Of shapes, a share is of the mutations in their territory, as in a signature refit.
        parts = {name: rates_of(name, columns[name]) for name in shares}
        sizes = {name: (parts[name] * exposure).sum() if is_shape else 1 for name in shares}
        by_group = {POOLED: np.sum([parts[n] * shares[n] / sizes[n] for n in shares], axis=0)}
    elif len(columns) == 1:
        by_group = {POOLED: rates_of("the profile", spectra.values[0])}
    elif spectra.are_rates or spectra.are_counts:
        if spectra.are_counts and not _named(POOLED, columns):
            columns[POOLED] = spectra.values.sum(axis=0)
        filled = {name: values for name, values in columns.items() if values.any()}
        by_group = {name: rates_of(name, values) for name, values in filled.items()}
    else:
        cause = f"it holds {len(columns)} signatures ({some_of(columns)})"
        remedy = "Choose with --signature, such as SBS5 or SBS1=0.3,SBS5=0.7"
        raise InputError(cause, remedy, path=origin)
    if not (spectra.are_rates and spectra.values.all()):
        by_group = {name: _floored(rates) for name, rates in by_group.items()}
    return SuppliedProfile(origin, by_group, is_shape)


def _bundled(name: str) -> Spectra:
    rates = {group: profile.rate for group, profile in bundled_profiles().items()}
    if header_key(name) == EVERY_TCGA_TYPE:
        rates = {POOLED: rates.pop(PAN_CANCER), **rates}
    elif found := _named(name, rates) or _named(header_key(name).removeprefix("tcga"), rates):
        rates = {found: rates[found]}
    else:
        cause = f"--profile {name} is neither a file nor a bundled profile"
        raise InputError(cause, f"The bundled ones are {EVERY_TCGA_TYPE}, {', '.join(rates)}")
    return Spectra(list(rates), np.array(list(rates.values())), are_rates=True)


def _named(name: str, among: Mapping[str, object]) -> str | None:
    """The one key that is `name`, if need be without letter case and punctuation."""
    if name in among:
        return name
    alike = [key for key in among if header_key(key) == header_key(name)]
    return alike[0] if len(alike) == 1 else None


def _shares(
    signature: str | Mapping[str, float], columns: Mapping[str, object], origin: str
) -> dict[str, float]:
    """The columns of a mixture and their shares, which sum to 1."""
    remedy = "Write NAME, or NAME=SHARE,NAME=SHARE with decimal points"
    if not isinstance(signature, str):
        terms = [(name, str(share)) for name, share in signature.items()]
    elif signature in columns:
        terms = [(signature, "")]
    else:
        terms = [term.partition("=")[::2] for term in signature.split(",") if term.strip()]
    if len({bool(text) for _, text in terms}) != 1:
        raise InputError(f"--signature {signature} needs a share for every name or none", remedy)
    shares: dict[str, float] = {}
    for name, text in terms:
        if (found := _named(name.strip(), columns)) is None:
            cause = f"there is no column or group {name.strip()}"
            raise InputError(cause, f"Choose among {some_of(columns, 12)}", path=origin)
        try:
            share = float(text or 1)
        except ValueError:
            share = math.nan
        if not 0 <= share < math.inf:
            raise InputError(f"--signature: {text!r} is no share", remedy)
        shares[found] = shares.get(found, 0) + share
    if not (total := sum(shares.values())):
        raise InputError("--signature: every share is 0", remedy)
    return {name: share / total for name, share in shares.items() if share}


def _floored(rates: Array) -> Array:
    least = at_burden(bundled_profiles()[PAN_CANCER].rate, burden_of(rates)) * LEAST_RELATIVE_RATE
    return np.maximum(rates, least)
