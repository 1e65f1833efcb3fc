"""MariaDB and MongoDB, each with the log of changes that a connector reads."""

import getpass
import subprocess
from pathlib import Path
from typing import Self

from stack.programs import from_conda_forge, from_debian
from stack.server import HOST, Server, find_program, free_port


class MariaDB(Server):
    """Keeps Beijing time. Its user root has no password."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self._options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        self._options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
        server = from_debian("mariadbd", "mariadb-server-core", "mariadb-client-core")
        command = [server, *self._options, f"--socket={folder}/socket"]
        command += [f"--bind-address={HOST}", f"--port={self.port}", "--default-time-zone=+08:00"]
        command += ["--server-id=1", "--log-bin=binlog", "--binlog-format=ROW"]
        # In the default mode utf8 is called utf8mb3, a name that this Maxwell does not know.
        command += ["--character-set-server=utf8mb4", "--old-mode="]
        super().__init__(command, folder / "mariadb.log", "ready for connections")

    def run(self, sql: str) -> None:
        client = [find_program("mariadb"), "--no-defaults", "--default-character-set=utf8mb4"]
        client += [f"--host={HOST}", f"--port={self.port}", "--user=root"]
        subprocess.run(client, input=sql.encode(), check=True)

    def __enter__(self) -> Self:
        install = [find_program("mariadb-install-db"), *self._options]
        install += ["--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        return super().__enter__()


class MongoDB(Server):
    """The one member of a replica set, which a client must still initiate."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        server = from_conda_forge("mongod", "mongodb=8")
        command = [server, "--dbpath", str(folder), "--replSet", "shop", "--nounixsocket"]
        command += ["--bind_ip", HOST, "--port", str(self.port), "--wiredTigerCacheSizeGB", "0.25"]
        super().__init__(command, folder / "mongodb.log", "Waiting for connections")
