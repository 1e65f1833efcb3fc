"""A Redis server that keeps nothing on disk."""

from pathlib import Path

from stack.server import HOST, Server, find_program, free_port


class Redis(Server):
    """`options` are further arguments of redis-server."""

    def __init__(self, folder: Path, *options: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}/0"
        command = [find_program("redis-server"), "--bind", HOST, "--port", str(self.port)]
        command += ["--dir", str(folder), "--save", "", *options]
        super().__init__(command, folder / "redis.log", "Ready to accept connections")
