"""Says how a top-k search is spread over a GPU's threads. It needs no torch."""

from boxscore.core.jobs import MatrixJob

SLICE_PER_ENTRY = 512
"""The fewest columns that one GPU thread searches for each of the `top_k` entries that it keeps.

More slices of a row give the GPU more threads, but the host must rank every slice's best.
"""
FEWEST_THREADS = 1 << 12
"""The fewest threads among which a long search must be shared, to be given to a GPU."""
SHORT_SLICE = 1 << 10
"""The most columns that a thread may search if there are fewer threads than that."""


def top_k_slices(job: MatrixJob) -> int:
    """Counts the threads that share each row of a top-k search."""
    return max(1, len(job.target) // ((job.options.top_k or 1) * SLICE_PER_ENTRY))


def leaves_gpu_idle(job: MatrixJob) -> bool:
    """Says whether a search would keep a few of a GPU's threads busy for long, and the rest idle.

    One such thread is far slower than the CPU, and could run until the GPU counts as failed.
    """
    if not job.options.top_k:
        return False
    slices = top_k_slices(job)
    return len(job.pred) * slices < FEWEST_THREADS and len(job.target) > slices * SHORT_SLICE
