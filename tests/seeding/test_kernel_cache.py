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
