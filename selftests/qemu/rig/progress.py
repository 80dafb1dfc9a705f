# SPDX-License-Identifier: MIT
"""What has passed so far, so that a run of hours can go on where it broke."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

from .tap import Verdict

# Each of these bears only on the jobs that name it. Any other file, on all.
NAMED = re.compile(r"\w+\.md|docs/.*|"
                   r"selftests/(?!lib/|modules/|costs/|host/|qemu/).*\.c|"
                   r"selftests/qemu/((test|long)_\w+|rig/plan)\.py")
NOT_SOURCE = re.compile(r"(\.git|build)/.*|.*\.pyc")


class Progress:
    """A job is given by a text that tells all of what it runs."""

    def __init__(self, tree: Path) -> None:
        self.folder = tree / "build/passed"
        self.sources = {
            name: file.read_bytes() for file in sorted(tree.rglob("*"))
            if not NOT_SOURCE.fullmatch(name := str(file.relative_to(tree)))
            and file.is_file()}

    def file_of(self, job: str) -> Path:
        digest = hashlib.sha256(job.encode())
        # The program scopes_perf is built from scopes.c, and so on.
        words = set(re.findall(r"\w+", f"{job} {job.replace('_perf', '')}"))
        for name, contents in self.sources.items():
            if not NAMED.fullmatch(name) or Path(name).stem in words:
                digest.update(name.encode() + contents)
        return self.folder / digest.hexdigest()

    def recall(self, job: str) -> Verdict | None:
        try:
            return Verdict(**json.loads(self.file_of(job).read_text()))
        except (FileNotFoundError, json.JSONDecodeError):
            return None

    def note(self, job: str, verdict: Verdict) -> None:
        if not verdict.failures:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.file_of(job).write_text(json.dumps(asdict(verdict)))

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
