import os
import subprocess
import sys

import pytest

from tests.store.conftest import ISOLATED, needs_namespaces

SHOW = """
import workbench
from workbench.parallel import thread_count
settings = workbench.open().query("SELECT current_setting('threads'), current_setting('memory_limit')").row(0)
print(thread_count(), *settings)
"""
# What a container with one core and 1 GiB shows, mounted where only this command sees it.
LIMITED = """
mount -t tmpfs none /sys/fs/cgroup &&
folder=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup) && mkdir -p $folder &&
echo 100000 100000 > $folder/cpu.max && echo 1073741824 > $folder/memory.max && exec "$@"
"""
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it takes Linux and two cores to see a limit"
)


def shown(*wrapper):
    return subprocess.run([*wrapper, sys.executable, "-c", SHOW], capture_output=True, text=True, check=True).stdout


@needs_namespaces
def test_a_containers_quotas_hold(sample):
    assert shown(*ISOLATED, "sh", "-c", LIMITED, "sh").split() == ["1", "1", "819.1", "MiB"]


def test_only_the_cores_that_the_process_is_bound_to_count(sample):
    assert shown("taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))).split()[:2] == ["1", "1"]
