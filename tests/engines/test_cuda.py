import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from engine_checks import SMALL_HISTORY

from streaks.core.errors import InputError
from streaks.engines.monte_carlo.simulation import simulate_streaks

COMPARE_DEVICES = """
import warnings
import numpy as np
from engine_checks import simulate_mixed_history
warnings.filterwarnings("ignore", "overflow")
for kind in "win", "one-draw":
    cpu, gpu = (simulate_mixed_history(kind, 9, device) for device in ("cpu", "cuda"))
    print(len(cpu.expected) > 270, all(map(np.array_equal, vars(cpu).values(), vars(gpu).values())))
"""

COMPILE_TO_PTX = """
from types import SimpleNamespace
import numpy as np
from numba import cuda, typeof
from engine_checks import FEEDBACKS, SMALL_HISTORY
from streaks.engines.monte_carlo.cuda import simulate_iteration
from streaks.engines.monte_carlo.histogram import create_histogram
from streaks.engines.monte_carlo.plan import build_plan
cuda.dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
arguments = (
    *build_plan(SMALL_HISTORY, "win", FEEDBACKS["both"], 1), 0, 1,
    *(np.zeros((2, 2), dtype) for dtype in (np.float32, np.uint32, np.uint64, np.uint64)),
    create_histogram(9, 9), np.zeros(1, np.int64),
)
signature = tuple(map(typeof, arguments))
print(cuda.compile_ptx(simulate_iteration.py_func, signature, cc=(9, 0), device=False)[0])
"""


def run_script(script, **variables):
    script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{script}"
    command = [sys.executable, "-c", script]
    completed = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
    return completed.stdout


def test_the_gpu_kernel_compiles_with_no_float64():
    pytest.importorskip("numba_cuda")
    ptx = run_script(COMPILE_TO_PTX)
    # numba turns a mix of signed and unsigned integers into float64, which would lose bits.
    assert "popc.b64" in ptx and "fma.rn.f32" in ptx
    assert not re.findall(r".*\.f64.*", ptx)


def test_the_cuda_simulator_gives_the_same_output_as_the_cpu():
    assert run_script(COMPARE_DEVICES, NUMBA_ENABLE_CUDASIM="1").split() == ["True"] * 4


def test_a_broken_cuda_stack_gives_one_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "streaks.engines.monte_carlo.cuda", None)
    with pytest.raises(InputError, match=r"needs an NVIDIA GPU.*streaks\[cuda13\].*import of"):
        simulate_streaks(SMALL_HISTORY, "win", 1, 1, device="cuda")
