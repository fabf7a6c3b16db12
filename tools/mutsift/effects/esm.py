"""Scores from an ESM protein language model: ln p(old residue) - ln p(new), without masking."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from mutsift.arrays import Array
from mutsift.effects.effects import COLUMN_OF_AMINO_ACID, COLUMNS, Effects, gene_states
from mutsift.effects.storage import sequence_digest
from mutsift.errors import InputError, counted
from mutsift.reference import codons
from mutsift.reference.index import Reference
from mutsift.runtime import settings, track

log = logging.getLogger(__name__)

# The models were trained on 1,024 tokens, two of which mark the ends.
WINDOW = 1022
LEAST_OVERLAP = 256

# From residues (indices into AMINO_ACIDS) to the logit of each amino acid at each of them.
Predictor = Callable[[Array], Array]


def effects_from_esm(
    model: str, reference: Reference, genes: Array | None = None, checkpoint: Path | None = None
) -> Effects:
    """`model` is a name on the Hugging Face hub, or a folder.

    Each finished gene goes into the file `checkpoint`, and is not computed again.
    """
    genes = np.arange(len(reference.genes)) if genes is None else genes
    is_folder = Path(model).is_dir()
    identity = str(Path(model).resolve()) if is_folder else model
    predictor = cache(lambda: load_predictor(model))
    residues = reference.genes["codons"].to_numpy()[genes].sum() - len(genes)
    log.info(f"Scoring {counted(residues, 'residue')} in {counted(len(genes), 'gene')}.")

    def scores(finished: sqlite3.Connection) -> Iterator[tuple[int, Array]]:
        for done, gene in enumerate(track(genes.tolist(), "Proteins", len(genes)), start=1):
            key = f"{identity} {sequence_digest(reference, gene)}"
            row = finished.execute("SELECT scores FROM genes WHERE key = ?", [key]).fetchone()
            if row is None:
                row = [score_gene(gene_states(reference, gene), predictor()).tobytes()]
                finished.execute("INSERT INTO genes VALUES (?, ?)", [key, *row])
                # A job's log gets a line for each hundredth; a terminal has the bar.
                if not settings.show_progress and done % -(-len(genes) // 100) == 0:
                    log.info(f"Scored {done:,} of {counted(len(genes), 'gene')}.")
            yield gene, np.frombuffer(row[0], np.float32).reshape(-1, COLUMNS)

    with _finished_genes(checkpoint) as finished:
        source = Path(identity).name if is_folder else model
        return Effects.from_genes(reference, scores(finished), source)


@contextmanager
def _finished_genes(path: Path | None) -> Iterator[sqlite3.Connection]:
    # The shared file systems of clusters often have no locks.
    address = ":memory:" if path is None else f"{path.resolve().as_uri()}?nolock=1"
    try:
        with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as finished:
            finished.execute("CREATE TABLE IF NOT EXISTS genes (key TEXT PRIMARY KEY, scores BLOB)")
            try:
                yield finished
            finally:
                if path and not finished.execute("SELECT 1 FROM genes").fetchone():
                    path.unlink()
    except sqlite3.Error as error:
        remedy = "Check the disk, or delete this file to start afresh"
        raise InputError(f"finished genes cannot be kept ({error})", remedy, path=path) from error


def score_gene(states: Array, predict: Predictor) -> Array:
    """Codons x COLUMNS, from the states of a gene's codons."""
    protein = codons.OLD_AMINO_ACID[states.astype(np.intp) * codons.SLOTS]
    protein = protein[: len(protein) - (protein[-1] == codons.STOP)]
    table = np.full((len(states), COLUMNS), np.nan, np.float32)
    if len(protein):
        logits, columns = logits_in_windows(protein, predict), COLUMN_OF_AMINO_ACID[states]
        at, new = np.nonzero(columns >= 0)
        table[at, columns[at, new]] = logits[at, protein[at]] - logits[at, new]
    return table


def logits_in_windows(protein: Array, predict: Predictor) -> Array:
    """Where windows overlap, each counts the more, the farther the residue is from its edge."""
    size = min(len(protein), WINDOW)
    steps = -(-(len(protein) - size) // (WINDOW - LEAST_OVERLAP))
    weight = np.minimum(np.arange(size), np.arange(size)[::-1])[:, None] + 1.0
    sums, weights = np.zeros((len(protein), len(codons.AMINO_ACIDS))), np.zeros((len(protein), 1))
    for start in np.linspace(0, len(protein) - size, steps + 1).astype(int):
        window = slice(start, start + size)
        sums[window] += weight * predict(protein[window])
        weights[window] += weight
    return sums / weights


def load_predictor(name: str) -> Predictor:
    try:
        import torch
        import transformers
    except ImportError as error:
        cause = "--esm needs torch and transformers"
        raise InputError(cause, "Install them with: pip install 'mutsift[esm]'") from error

    transformers.logging.set_verbosity_error()
    if not settings.show_progress:
        transformers.logging.disable_progress_bar()
    remedy = "Give an ESM model's name on the Hugging Face hub, or its folder"
    try:
        if (
            transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
            != "esm"
        ):
            raise ValueError("it is not an ESM model")
        tokenizer = transformers.EsmTokenizer.from_pretrained(name)
        network, loaded = transformers.EsmForMaskedLM.from_pretrained(
            name, output_loading_info=True
        )
        tokens = np.array(tokenizer.convert_tokens_to_ids(list(codons.AMINO_ACIDS)))
        if tokenizer.unk_token_id in tokens[: codons.STOP]:
            raise ValueError("it does not know the amino acids")
        # transformers would fill the gaps with random numbers.
        if any(key.startswith("lm_head") for key in loaded["missing_keys"]):
            raise ValueError("it lacks the weights that predict residues")
    except MemoryError:
        raise
    except Exception as error:  # the hub, the files' formats and torch each have their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"this model cannot be loaded: {reason}", remedy, path=name) from error

    torch.set_num_threads(settings.threads)
    device = (
        "cuda"
        if torch.cuda.is_available()
        else "mps"
        if torch.backends.mps.is_available()
        else "cpu"
    )
    log.info(f"Running {name} on {'the CPU' if device == 'cpu' else 'a GPU'}.")
    network = network.to(device).eval()

    def predict(residues: Array) -> Array:
        ids = [tokenizer.cls_token_id, *tokens[residues].tolist(), tokenizer.eos_token_id]
        batch = torch.tensor([ids], device=device)
        with torch.inference_mode():
            logits = network(input_ids=batch, attention_mask=torch.ones_like(batch)).logits
        return logits[0, 1:-1].float().cpu().numpy()[:, tokens]

    return predict
