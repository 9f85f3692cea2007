import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from engine_checks import simulate_mixed_history

from streaks.engines.compilation import Kernel, mark_inlined


@mark_inlined
def is_newline(byte):
    return byte == 10


@Kernel
def count_lines(text):
    line_count = 0
    for index in range(len(text)):
        line_count += is_newline(text[index])
    return line_count


def test_kernel_accepts_writable_read_only_and_strided_arrays_and_bytes():
    text = b"a\nb\n\n"
    read_only = np.frombuffer(text, np.uint8)
    arguments = [read_only.copy(), read_only, text, read_only.copy()[::2]]
    assert [count_lines(argument) for argument in arguments] == [3, 3, 3, 1]


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A package whose kernel uses a helper and a constant from other directories."""
    sources = {
        "kernels/main.py": "from streaks.engines.compilation import Kernel\n"
        "from sample.helper import scale\n"
        "@Kernel\ndef compute(x): return scale(x)",
        "helper.py": "from streaks.engines.compilation import mark_inlined\n"
        "from sample.constants import FACTOR\n"
        "@mark_inlined\ndef scale(x): return x * FACTOR",
        "constants.py": "FACTOR = 2",
    }
    (tmp_path / "sample/kernels").mkdir(parents=True)
    for name, source in sources.items():
        Path("sample", name).write_text(source)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return tmp_path / "sample"


def evaluate_in_subprocess(expression):
    script = f"import sys; from sample.kernels.main import compute; print({expression})"
    return subprocess.check_output([sys.executable, "-B", "-c", script], text=True).strip()


def test_uncompiled_function_does_not_import_numba(package):
    assert evaluate_in_subprocess("compute.function(5), 'numba' in sys.modules") == "10 False"


def test_cache_is_invalidated_by_a_helper_or_a_constant_in_another_package(package):
    assert evaluate_in_subprocess("compute(5)") == "10"
    (package / "constants.py").write_text("FACTOR = 3")
    assert evaluate_in_subprocess("compute(5)") == "15"
    helper = package / "helper.py"
    helper.write_text(helper.read_text().replace("x * FACTOR", "x + FACTOR"))
    assert evaluate_in_subprocess("compute(5)") == "8"


SIMULATE_ON_HOST = """
import sys
from numba.core import codegen
codegen.get_host_cpu_features = lambda: sys.argv[1]
sys.path.append(sys.argv[2])
from engine_checks import simulate_mixed_history
print(simulate_mixed_history("one-draw", 100).expected.tolist())
"""


def test_generic_cpu_cache_gives_the_same_output_on_hosts_of_two_vector_widths():
    expected = f"{simulate_mixed_history('one-draw', 100).expected.tolist()}\n"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    for features in "+avx2,+avx512f", "+avx2":
        command = [sys.executable, "-c", SIMULATE_ON_HOST, features, Path(__file__).parent]
        assert subprocess.check_output(command, env=environment, text=True) == expected
