"""A real file system of a few megabytes, in a mount namespace that only these tests enter."""

import errno
import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.processes import PQLAB

_MOUNT = 'mount -t tmpfs -o size="$1" tmpfs "$0" && echo mounted && exec cat'


class SmallDisk:
    def __init__(self, path, holder_pid):
        # `path` is for `program`, which runs pqlab in the namespace. The test itself uses `seen`.
        self.path, self.seen = path, Path(f"/proc/{holder_pid}/root{path}")
        self.program = path.with_name(f"pqlab-with-{path.name}")
        enter = f"nsenter --target {holder_pid} --user --mount --preserve-credentials"
        self.program.write_text(f'#!/bin/sh\nexec {enter} {shlex.quote(PQLAB)} "$@"\n')
        self.program.chmod(0o755)

    def fill(self):
        with (self.seen / "filler").open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(2**16))
        assert shutil.disk_usage(self.seen).free == 0

    def make_room(self):
        (self.seen / "filler").unlink()


@contextmanager
def small_disk(path, size="16m"):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("a private tmpfs needs Linux's unshare and nsenter")
    path.mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, os.fspath(path), size]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"this system allows no private tmpfs: {holder.stderr.read().strip()}")
        yield SmallDisk(path, holder.pid)


def no_room(*_):
    """Stands in for a system call, where no such disk can be had."""
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
