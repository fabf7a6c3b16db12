"""Which patient carries which change."""

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.events import Events


def carrier_table(
    cohort: Cohort, changes: Changes | Events, details: dict[str, Array | pa.Array]
) -> pa.Table:
    """A row for each patient and change, by patient and then in the order of `changes`.

    `sample` is the patient's first that carries the change, and `cancer_type` is that sample's.
    """
    level = changes.level
    carriers = (
        cohort.event_carriers(level) if isinstance(changes, Events) else cohort.carriers(level)
    )
    entries, change = carriers.entries_of(changes.ids)
    order = np.lexsort((change, carriers.patient[entries]))
    entries, change = entries[order], change[order]
    sample = carriers.sample[entries]
    columns = {
        "group": labelled(np.zeros(len(change)), [cohort.name]),
        **{name: labelled(sample, cohort.samples[name]) for name in ("patient", "cancer_type")},
        **{name: values.take(change) for name, values in (changes.columns() | details).items()},
        "vaf": pa.array(carriers.vaf[entries], from_pandas=True),
        "sample": labelled(sample, cohort.samples["sample"]),
    }
    return pa.table(columns)
