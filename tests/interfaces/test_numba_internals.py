"""The parts of Numba that indexer/kernels/compiler.py uses, and that Numba does not promise.

If one of these fails under a new Numba, mend compiler.py before raising the ceiling in
pyproject.toml.
"""

import subprocess
import sys

import numba
import numpy as np
import pytest

from indexer.kernels import compiler

RUN_A_KERNEL = """
from pathlib import Path
import numpy as np
from indexer.kernels import compiler

def first(values):
    return values[0]

kernel = compiler.jit(first, Path("cache").resolve())
print(kernel(np.array([7])), "loaded" if kernel.stats.cache_hits else "compiled")
"""


def last_but_one(values):
    return without_last(values)[-1]


def without_last(values):
    return values[:-1]


def allocate(size):
    return np.zeros(size).sum()


def test_a_second_process_loads_the_machine_code_from_our_cache_folder(tmp_path):
    (tmp_path / "script.py").write_text(RUN_A_KERNEL)
    command = [sys.executable, "script.py"]
    printed = [subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2)]
    assert printed == ["7 compiled\n", "7 loaded\n"]
    assert list(tmp_path.glob("cache/*/script.first-*.nbi"))


def test_an_entry_point_is_machine_code_that_can_call_a_helper_which_slices(tmp_path):
    compiler.register(without_last, slices=True)
    kernel, values = compiler.jit(last_but_one, tmp_path), np.array([1, 2, 3])
    entry_point = compiler.entry_point(kernel, (values,))
    assert entry_point is not kernel and entry_point(values) == 2


def test_a_kernel_has_no_allocator_and_so_counts_no_references(tmp_path):
    assert numba.njit(allocate)(3) == 0
    with pytest.raises(numba.NumbaError):
        compiler.jit(allocate, tmp_path)(3)
