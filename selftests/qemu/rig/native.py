# SPDX-License-Identifier: MIT
"""Run the selftests that need no module on the machine that runs the rig."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import build
from .debian import host_arch
from .host import call
from .table import ARM, ARM64, RISCV, X86

HOST = next(arch for arch in (ARM64, ARM, RISCV, X86)
            if arch.debian == host_arch())


def run(programs: Sequence[str]) -> str:
    """Return the output of kselftest's runner."""
    command = build.programs(HOST, "command")
    with tempfile.TemporaryDirectory(prefix="pmcdirect-") as scratch:
        tree = build.kselftest_tree(HOST, Path(scratch, "kselftest"), programs)
        return call("env", f"PATH={command}:{os.defpath}", "timeout", "600",
                    tree / "run_kselftest.sh")
