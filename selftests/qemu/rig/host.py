# SPDX-License-Identifier: MIT
"""Commands, packages and the cache on the machine that runs the rig."""

import fcntl
import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from . import RigError

ROOT = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("XDG_CACHE_HOME")
             or Path.home() / ".cache").resolve() / "pmcdirect"

# What an outer make exports is meant for the host, not for a guest.
OUTER_MAKE = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "ARCH",
              "CROSS_COMPILE", "KDIR", "OUT", "CC", "AR", "CFLAGS", "CPPFLAGS",
              "LDFLAGS")


def say(message: str) -> None:
    print(f"rig: {message}", file=sys.stderr, flush=True)


def exit_on_signals() -> None:
    """Unwind instead of dying, so that no emulator outlives us."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))


def call(*argv: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """Return a command's output; show its complaints only if it fails."""
    words = [str(word) for word in argv]
    env = {k: v for k, v in os.environ.items() if k not in OUTER_MAKE}
    env |= {"LC_ALL": "C", "DEBIAN_FRONTEND": "noninteractive",
            "CCACHE_DIR": str(CACHE / "ccache"), "CCACHE_DEPEND": "1",
            "CCACHE_NOHASHDIR": "1"}
    done = subprocess.run(words, cwd=cwd, env=env, input=stdin, text=True,
                          errors="replace", capture_output=True, check=False)
    if done.returncode:
        raise RigError(f"{shlex.join(words)} failed:\n"
                       f"{done.stdout[-4000:]}{done.stderr[-8000:]}")
    return done.stdout


@cache
def installed() -> set[str]:
    known = call("dpkg-query", "-W", "-f",
                 "${db:Status-Status} ${Package} ${Provides}\n")
    return {word.rstrip(",") for line in known.splitlines()
            if line.startswith("installed ") for word in line.split()}


def install(*packages: str) -> None:
    """Install those of Debian's packages that this machine lacks."""
    if not shutil.which("apt-get"):
        raise RigError("the emulated machines are made from Debian's "
                       "packages: run this on Debian 12 or later, or in a "
                       "Debian container")
    if installed().issuperset(packages):
        return
    with locked(CACHE / "host-packages"):
        installed.cache_clear()
        if missing := [name for name in packages if name not in installed()]:
            apt_install(missing)


def apt_install(missing: list[str]) -> None:
    if os.geteuid() and not shutil.which("sudo"):
        raise RigError(f"as root, run: apt-get install {' '.join(missing)}")
    apt = ["sudo", "apt-get"] if os.geteuid() else ["apt-get"]
    say(f"installing {' '.join(missing)}")
    try:
        call(*apt, "update")
    except RigError as error:
        # One dead third-party source need not stop the installation.
        say(str(error))
    call(*apt, "install", "-y", "--no-install-recommends", *missing)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, inputs: object, make: Callable[[Path], None],
           minutes: int = 0) -> Path:
    """Return the directory that make() fills, once for these inputs.

    If that takes long, give the minutes that it takes on two cores.

    It is filled in place, since tools in it may record their own path. It
    counts only once it has its stamp, so an interrupted run is harmless.
    """
    digest = hashlib.sha256(repr((inputs, CACHE)).encode()).hexdigest()
    path = CACHE / f"{name}-{digest[:10]}"
    stamp = path / ".complete"
    with locked(path):
        if not stamp.exists():
            say(f"preparing {name} (once" +
                f", about {minutes} minutes on two cores" * bool(minutes) +
                ")")
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            make(path)
            os.sync()
            stamp.touch()
    return path
