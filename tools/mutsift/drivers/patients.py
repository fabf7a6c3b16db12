"""Which patient carries which change."""

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes, labelled


def carrier_table(cohort: Cohort, changes: Changes, details: dict[str, Array]) -> pa.Table:
    """A row for each patient and change, by patient and then in the order of `changes`."""
    routes, owner = changes.routes
    substitution = cohort.snvs["substitution"].to_numpy()
    first = np.searchsorted(substitution, routes.ids)
    rows, route = expand_ranges(first, np.searchsorted(substitution, routes.ids, "right") - first)
    patient, change = cohort.snvs["patient"].to_numpy()[rows], owner[route]
    order = np.lexsort((change, patient))
    starts = np.flatnonzero(run_starts(patient[order], change[order]))
    vaf = np.fmax.reduceat(cohort.snvs["vaf"].to_numpy()[rows[order]], starts)
    patient, change = patient[order[starts]], change[order[starts]]
    columns = {
        "group": labelled(np.zeros(len(change)), [cohort.name]),
        **{name: labelled(patient, cohort.patients[name]) for name in ("patient", "cancer_type")},
        **changes.take(change).columns(),
        **{name: values.take(change) for name, values in details.items()},
        "vaf": pa.array(vaf, from_pandas=True),
    }
    return pa.table(columns)
