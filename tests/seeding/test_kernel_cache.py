import os
import shutil
import subprocess
import sys

KERNEL = "from workbench.stats.kernel import kernel\n{}\n@kernel\ndef {}(x):\n    return {}\n"
CALL = (
    "import sys; sys.path[:0] = sys.argv[1:]; from outer import outer; print(outer(1), 'scipy.linalg' in sys.modules)"
)


def test_a_cached_kernel_loads_without_scipy_and_follows_the_kernels_that_it_calls(tmp_path):
    def call():
        command = [sys.executable, "-c", CALL, tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", "x + 1"))
    (tmp_path / "outer.py").write_text(KERNEL.format("from inner import inner", "outer", "10 * inner(x)"))
    assert call()[0] == "20"
    assert call() == ["20", "False"]
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", "x + 20"))
    assert call()[0] == "210"


def test_a_kernel_runs_with_a_damaged_cache_and_with_none(tmp_path):
    def call(**environment):
        command = [sys.executable, "-c", CALL, tmp_path]
        done = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | environment)
        return done.stdout.split()

    (tmp_path / "outer.py").write_text(KERNEL.format("", "outer", "x + 1"))
    call()
    for ending, damage in (("nbi", lambda old: b""), ("nbc", lambda old: old[:900] + bytes(200) + old[1100:])):
        [file] = tmp_path.glob(f"__pycache__/*.{ending}")
        file.write_bytes(damage(file.read_bytes()))
        assert call()[0] == "2"
        assert call() == ["2", "False"]

    # A file in the way stops even root from making the folders.
    shutil.rmtree(tmp_path / "__pycache__")
    (tmp_path / "__pycache__").touch()
    assert call(XDG_CACHE_HOME=str(tmp_path / "__pycache__"))[0] == "2"
