"""A PostgreSQL server with an empty cluster, which trusts every local client."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from stack.server import HOST, MissingProgram, Server, free_port


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off PATH, in a folder for each version."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if path is None:
        raise MissingProgram(f"{name}, of PostgreSQL, is not installed")
    return path


class Postgres(Server):
    """`settings` are further server settings, such as "fsync=off"."""

    def __init__(self, *settings: str) -> None:
        command = [postgres_program("postgres")]
        # It will not run as root, and another user cannot enter a folder of the caller's.
        self._folder = Path(tempfile.mkdtemp(prefix="zhenping-postgres-"))
        user = "nobody" if os.getuid() == 0 else None
        if user:
            shutil.chown(self._folder, user)
        self.port = free_port()
        self.url = f"postgresql://zhenping@{HOST}:{self.port}/postgres"
        command += ["-D", str(self._folder / "data"), "-h", HOST, "-p", str(self.port), "-k", ""]
        command += [f"--{setting}" for setting in ("lc_messages=C", *settings)]
        ready = "database system is ready to accept connections"
        super().__init__(command, self._folder / "postgres.log", ready, user)

    def stop(self, how: signal.Signals = signal.SIGQUIT) -> None:
        """By default as in a crash. SIGKILL would leave its child processes behind."""
        super().stop(how)

    def __enter__(self) -> Self:
        try:
            options = ["--username=zhenping", "--auth=trust", "--encoding=UTF8", "--no-locale"]
            command = [postgres_program("initdb"), *options, "--no-sync", f"{self._folder}/data"]
            subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)
