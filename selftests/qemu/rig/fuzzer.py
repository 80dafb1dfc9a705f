# SPDX-License-Identifier: MIT
"""Runs selftests/host/properties.c under libFuzzer and the sanitizers."""

import re
import tempfile
from pathlib import Path

from .host import ROOT, call, install

SEEDS = ("cycles,instructions:uk", "{LLC-load-misses,r01c2:f}", "0-3:2,7",
         "cpu/event=0x3c,umask=0,any=1,name=x/k", "tsc, armv8_pmuv3/config=9/",
         "mem:0x1f/8:rw:u,cycles:pe", "mem:1FFF")


def fuzz(limit: str) -> int:
    """Raises at the first fault, or returns how many inputs it has tried."""
    install("clang", "libclang-rt-dev")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "seeds").mkdir()
        for number, seed in enumerate(SEEDS):
            (scratch / "seeds" / str(number)).write_text(seed)
        call("clang", "-g", "-O1", "-Wall", "-Wextra", "-Werror",
             "-Wno-missing-field-initializers", f"-I{ROOT}/include",
             f"-I{ROOT}",
             "-fsanitize=fuzzer,address,undefined",
             "-fno-sanitize-recover=all", "-o", scratch / "properties",
             # With libpfm4, the result would depend on this machine.
             "-Ddlsym=no_library", "-xc", "-", *ROOT.glob("lib/**/*.c"),
             *ROOT.glob("common/*.c"), ROOT / "selftests/host/properties.c",
             stdin="void *no_library(void) { return 0; }")
        log = call("sh", "-c", f"./properties -seed=1 {limit} seeds 2>&1",
                   cwd=scratch)
    return int(re.findall(r"Done (\d+) runs", log)[0])
