# SPDX-License-Identifier: MIT
"""QEMU for x86 with a PMU: Debian's source, and the model in pmu_model/."""

import os
import shutil
from pathlib import Path

from . import RigError
from .debian import Archive
from .host import ROOT, cached, call, install

MODEL = ROOT / "selftests/qemu/pmu_model"

# In a file of target/i386, what to find, and what to put there; {} keeps it.
HOOKS = (
    ("cpu.h", "end_reset_fields;", "{} int64_t pmu_left[2];"),
    ("helper.h", "DEF_HELPER_1(cpuid, void, env)",
     "{}\nDEF_HELPER_1(pmu_model_rdpmc, void, env)"
     "\nDEF_HELPER_1(pmu_model_expired, void, env)"
     "\nDEF_HELPER_2(check_int3, void, env, tl)"),
    ("tcg/helper-tcg.h", '#include "exec/exec-all.h"',
     '{}\n#include "sysemu/pmu_model.h"'),
    ("tcg/sysemu/meson.build", "'seg_helper.c',",
     "{} 'pmu_model.c', 'stale_int3.c',"),
    ("tcg/translate.c", "tb_start(DisasContextBase *db, CPUState *cpu)\n{",
     "{} pmu_model_gen_block(CPL(container_of(db, DisasContext, base)));"),
    ("tcg/translate.c", "if (disas_insn(dc, cpu))",
     "pmu_model_gen_retire(CPL(dc), 1); {}"),
    ("tcg/translate.c", "gen_jmp_rel_csize(s, -cur_insn_len(s), 0);",
     "pmu_model_gen_retire(CPL(s), -1); {}"),
    ("tcg/translate.c", "gen_helper_rdpmc(cpu_env);",
     "gen_helper_pmu_model_rdpmc(cpu_env); break;"),
    ("tcg/translate.c", "gen_interrupt(s, EXCP03_INT3);",
     "gen_update_eip_cur(s); gen_helper_check_int3(cpu_env, cpu_eip); {}"),
    ("tcg/tcg-cpu.c", "uint64_t new_pc;", "{} pmu_model_unretire(env);"),
    ("tcg/misc_helper.c", "&eax, &ebx, &ecx, &edx);",
     "{} pmu_model_cpuid(env, &eax, &ebx, &ecx, &edx);"),
    ("tcg/sysemu/misc_helper.c", "SVM_EXIT_MSR, 0, GETPC());",
     "{} if (pmu_model_rdmsr(env, GETPC())) return;"),
    ("tcg/sysemu/misc_helper.c", "env->regs[R_EDX]) << 32);",
     "{} if (pmu_model_wrmsr(env, val, GETPC())) return;"),
)
CONFIGURE = (
    "--target-list=x86_64-softmmu", "--without-default-features",
    "--without-default-devices", "--with-devices-x86_64=pmu", "--enable-tcg",
    "--disable-werror", "--disable-debug-info", "--enable-fdt=system",
    "--disable-install-blobs", "--with-git-submodules=ignore",
    "--firmwarepath=/usr/share/qemu:/usr/share/seabios")
DEVICES = "CONFIG_I440FX=y\n"


def patch(source: Path) -> None:
    for name, anchor, replacement in HOOKS:
        file = source / "target/i386" / name
        text = file.read_text()
        if anchor not in text:
            raise RigError(f"QEMU's {name} no longer has '{anchor}': the PMU "
                           "model's hooks need an update")
        file.write_text(text.replace(anchor, replacement.format(anchor)))
    shutil.copytree(MODEL, source / "target/i386/tcg/sysemu",
                    dirs_exist_ok=True)
    (source / "configs/devices/x86_64-softmmu/pmu.mak").write_text(DEVICES)


def compile_qemu(source: Path) -> Path:
    install("gcc", "make", "dpkg-dev", "meson", "ninja-build", "pkgconf",
            "libglib2.0-dev", "libpixman-1-dev", "libfdt-dev", "zlib1g-dev")
    Archive("bookworm", "source").unpack_source(source, "qemu")
    patch(source)
    call("./configure", *CONFIGURE, cwd=source)
    call("ninja", f"-j{os.cpu_count()}", "qemu-system-x86_64",
         cwd=source / "build")
    return source / "build/qemu-system-x86_64"


def with_pmu_model() -> Path:
    def make(root: Path) -> None:
        compile_qemu(root / "source").rename(root / "qemu")
        shutil.rmtree(root / "source")

    model = [file.read_bytes() for file in sorted(MODEL.iterdir())]
    return cached("qemu-with-pmu", (HOOKS, CONFIGURE, DEVICES, model),
                  make) / "qemu"
