"""Which patient carries which change."""

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.events import Events


def carrier_table(
    cohort: Cohort,
    changes: Changes,
    events: Events,
    rows: Array,
    details: dict[str, Array | pa.Array],
) -> pa.Table:
    """A row for each patient and each of the `rows`, by patient and then in their order.

    The rows count through `changes` and then `events`, and `details` has a value for each.
    `sample` is the patient's first that carries the change, and `cancer_type` is that sample's.
    """
    level, is_event = changes.level, rows >= len(changes)
    parts = (
        (changes.take(rows[~is_event]), cohort.carriers(level), ~is_event),
        (events.take(rows[is_event] - len(changes)), cohort.event_carriers(level), is_event),
    )
    tables, keys = [], []
    for chosen, carriers, is_chosen in parts:
        entries, change = carriers.entries_of(chosen.ids)
        sample, rank = carriers.sample[entries], np.flatnonzero(is_chosen)[change]
        columns = {
            "group": labelled(np.zeros(len(change)), [cohort.name]),
            **{name: labelled(sample, cohort.samples[name]) for name in ("patient", "cancer_type")},
            **{name: values.take(change) for name, values in chosen.columns().items()},
            **{name: values.take(rank) for name, values in details.items()},
            "vaf": pa.array(carriers.vaf[entries], from_pandas=True),
            "sample": labelled(sample, cohort.samples["sample"]),
        }
        tables.append(pa.table(columns))
        keys.append(carriers.patient[entries].astype(np.int64) * len(rows) + rank)
    return pa.concat_tables(tables).take(np.argsort(np.concatenate(keys)))
