"""SciPy's sparse assignment solver, here or in a process of its own.

It holds the GIL, cannot be interrupted, and is cubic at worst. So a problem that might be slow
runs in a subprocess, which blocks no other request and can be killed.
"""

import pickle
import subprocess
import sys
from typing import Any


def load_scipy() -> Any:
    """SciPy takes a while to import, and many comparisons have no conflict."""
    import scipy.sparse.csgraph

    return scipy.sparse


def solve(costs: list[Any]) -> list[Any]:
    """For each sparse matrix, each row's column in its cheapest assignment."""
    cheapest = load_scipy().csgraph.min_weight_full_bipartite_matching
    return [cheapest(matrix)[1] for matrix in costs]


def solve_in_subprocess(costs: list[Any], seconds: float) -> list[Any] | None:
    """The same, or None if it takes too long."""
    command = [sys.executable, "-P", __file__]
    try:
        reply = subprocess.check_output(command, input=pickle.dumps(costs), timeout=seconds)
    except subprocess.TimeoutExpired:
        return None
    return list(pickle.loads(reply))


if __name__ == "__main__":
    pickle.dump(solve(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
