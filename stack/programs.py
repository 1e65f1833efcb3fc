"""Installs, at their first use, the programs that only the slow tests need."""

import os
import shutil
import subprocess
from pathlib import Path

from stack.server import find_program


def from_debian(program: str, *packages: str) -> str:
    path = f"{os.environ['PATH']}:/usr/sbin"
    if not shutil.which(program, path=path):
        apt = [*([] if os.getuid() == 0 else ["sudo", "-n"]), find_program("apt-get"), "-qq"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--no-install-recommends", *packages], check=True)
    return shutil.which(program, path=path) or find_program(program)


def from_conda_forge(program: str, package: str) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "zhenping" / package.replace("=", "-")
    if not (prefix / "bin" / program).exists():
        create = [find_program("micromamba"), "create", "--yes", "--quiet", f"--prefix={prefix}"]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", package], check=True)
    return str(prefix / "bin" / program)
