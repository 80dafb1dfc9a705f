# SPDX-License-Identifier: MIT
"""Boot a guest, run one command in it, and judge how the kernel fared."""

import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, takewhile
from pathlib import Path

from . import RigError, build, initramfs
from .emulator import Emulator
from .guests import GUESTS
from .host import call, install, say
from .kernel import Kernel
from .table import SERIES, Guest

Sink = Callable[[bytes], object]

# A line from init.c: which stream it belongs to, and its bytes in hex.
FRAME = re.compile(rb"@(out|err|log|end) ((?:[0-9a-f]{2})*)\.\r?\n")
TROUBLE = re.compile(
    rb"(^|;|\] )WARNING:|BUG:|\bOops\b|Kernel panic|Call [Tt]race:|UBSAN:|"
    rb"detected stalls?|blocked for more than|NMI received for unknown|"
    rb"nobody cared|unchecked MSR access")
BOOT_ATTEMPTS = 3
# With lockdep, Linux 6.1 tests Tasks RCU at boot, and that test can deadlock.
DEBUG_KERNEL_BOOTS_WITHIN = 120


class NeverStarted(Exception):
    """The guest has not reached init, so nothing of ours has run."""


@dataclass(frozen=True)
class Machine:
    guest: str
    series: str
    cpus: int | None = None
    exact: bool = False
    load: bool = True
    timeout: float = 600
    megabytes: int | None = None
    # A file of kmod/hooks, in place of the best that the kernel offers.
    hook: str = ""
    # The host's own QEMU, in place of the one that the rig compiles.
    packaged_qemu: bool = False
    # The seed with which the counts vary as real ones do.
    noise: int | None = None
    # A folder with other lists of events than those in cores/x86.
    cores: Path | None = None

    def __str__(self) -> str:
        return (f"{self.guest}, Linux {self.series}{', exact' * self.exact}"
                f"{f', noise {self.noise}' * (self.noise is not None)}"
                f"{f', hook {self.hook}' * bool(self.hook)}")

    def hardware(self, guest: Guest) -> list[str]:
        install(guest.arch.qemu_package)
        if self.exact and not guest.counts_exactly:
            raise RigError(f"{guest.name} does not boot with --exact")
        emulator = (None if self.packaged_qemu
                    else guest.emulator or guest.arch.emulator)
        if self.noise is not None and not isinstance(emulator, Emulator):
            raise RigError(f"{guest.name} has no model of noise: use a guest "
                           "with x86 or Arm counters")
        cpus = guest.board_cpus or self.nr_cpus(guest)
        divided = guest.sockets > 1 and cpus % guest.sockets == 0
        return [
            "env", *guest.environment,
            *[f"PMU_NOISE={self.noise}"] * (self.noise is not None),
            *[f"PMU_CORES={self.cores}"] * bool(self.cores),
            *(emulator.command() if emulator else [guest.arch.qemu]),
            *guest.arch.qemu_options.split(), *guest.qemu_options.split(),
            "-nodefaults", "-display", "none", "-M", guest.machine,
            "-cpu", guest.cpu, "-m", str(self.megabytes or guest.megabytes),
            "-smp", f"{cpus}" + f",sockets={guest.sockets}" * divided,
            *(["-icount", f"shift={guest.arch.time_shift},sleep=off"]
              if self.exact else ["-accel", f"tcg,thread={guest.threads}"])]

    def nr_cpus(self, guest: Guest) -> int:
        return self.cpus or (1 if self.exact else guest.board_cpus or 2)

    def device_tree(self, guest: Guest, image: Path, tree: Path) -> Path:
        if guest.device_tree:
            shutil.copy(image.with_name(guest.device_tree), tree)
        else:
            call(*self.hardware(guest), "-M", f"dumpdtb={tree}")
        install("device-tree-compiler")
        for edit in guest.tree_edits:
            call("fdtput", tree, *(
                call("fdtget", tree, word[1:], "phandle").strip()
                if word[0] == "&" else word for word in edit.split()))
        return tree

    def qemu_command(self, image: Path, root: Path,
                     kernel_options: str = "") -> list[str]:
        guest = GUESTS[self.guest]
        tree = root.with_name("tree.dtb")
        return [
            "setpriv", "--pdeathsig", "KILL", *self.hardware(guest),
            "-no-reboot", "-serial", "stdio",
            *(["-dtb", str(self.device_tree(guest, image, tree))]
              if guest.device_tree or guest.tree_edits else []),
            "-kernel", str(image), "-initrd", str(root),
            # init forwards the log; only a dying kernel writes by itself.
            "-append", f"console={guest.arch.console} loglevel=1 panic=-1 "
            "oops=panic no_console_suspend cryptomgr.notests "
            f"nr_cpus={self.nr_cpus(guest)} {guest.arch.kernel_options} "
            f"{guest.kernel_options} {kernel_options}"]

    def run(self, command: str, files: Sequence[Path], out: Sink,
            err: Sink) -> int:
        """Return the command's status, or raise if the guest misbehaved."""
        guest = GUESTS[self.guest]
        kernel = Kernel(guest.arch, SERIES[self.series])
        with tempfile.TemporaryDirectory(prefix="pmcdirect-") as scratch:
            tree = Path(scratch, "root")
            initramfs.fill(tree, guest.programs_arch, files, command)
            initramfs.add_module(
                tree, kernel.release,
                build.module_with_hook(kernel, self.hook) if self.hook
                else build.module(kernel), self.load)
            initramfs.add_drivers(tree, [
                *kernel.drivers(guest.drivers),
                *(build.test_module(kernel).with_name(f"{name}.ko")
                  for name in guest.stand_ins)])
            return self.boot(kernel.image, initramfs.pack(tree), out, err)

    def boot(self, image: Path, root: Path, out: Sink, err: Sink) -> int:
        """Likewise, for any kernel, and an archive that has init.c."""
        patience = (DEBUG_KERNEL_BOOTS_WITHIN if SERIES[self.series].is_debug
                    else GUESTS[self.guest].arch.boots_within)
        for _ in range(BOOT_ATTEMPTS - 1 if patience else 0):
            with suppress(NeverStarted):
                return self.boot_once(image, root, out, err, patience)
            say(f"{self} hung before it reached init: booting it again")
        return self.boot_once(image, root, out, err, None)

    def boot_once(self, image: Path, root: Path, out: Sink, err: Sink,
                  patience: float | None) -> int:
        with subprocess.Popen(self.qemu_command(image, root),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as qemu:
            assert qemu.stdout
            deadline = threading.Timer(self.timeout, qemu.kill)
            start_deadline = threading.Timer(patience or self.timeout,
                                             qemu.kill)
            began = time.monotonic()
            deadline.start()
            start_deadline.start()
            try:
                log = list(takewhile(lambda line: not line.startswith(b"@up "),
                                     qemu.stdout))
                if patience and time.monotonic() >= began + patience:
                    check_log(log)
                    raise NeverStarted
                start_deadline.cancel()
                status, log = listen(chain(log, qemu.stdout), out, err)
                if status is None:
                    qemu.wait()
            finally:
                deadline.cancel()
                start_deadline.cancel()
                qemu.kill()

        check_log(log)
        if status is None:
            raise failure(self.why_unfinished(qemu.returncode), log[-30:])
        return status

    def why_unfinished(self, qemu_status: int) -> str:
        if qemu_status == -signal.SIGKILL:
            return (f"the guest had not finished after {self.timeout:g} s "
                    "(see --timeout)")
        if qemu_status:
            return f"QEMU stopped early, with status {qemu_status}"
        return "the guest stopped early: it reset or powered off"


def listen(console: Iterable[bytes], out: Sink,
           err: Sink) -> tuple[int | None, list[bytes]]:
    """Sort the console into output, errors, kernel log and exit status."""
    log = b""
    for line in console:
        frame = FRAME.fullmatch(line)
        if not frame:
            log += line
            continue
        data = bytes.fromhex(frame[2].decode())
        if frame[1] == b"end":
            return data[0], log.splitlines()
        if frame[1] == b"log":
            log += data
        else:
            (out if frame[1] == b"out" else err)(data)
    return None, log.splitlines()


def check_log(log: list[bytes]) -> None:
    for number, line in enumerate(log):
        if TROUBLE.search(line):
            raise failure("the kernel reported a fault",
                          log[max(number - 3, 0):number + 60])


def failure(what: str, log: list[bytes]) -> RigError:
    return RigError(what + ":\n" + b"\n".join(log).decode(errors="replace"))
