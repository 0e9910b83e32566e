"""The network between one host and the database: a relay on the loopback that can fail."""

import select
import socket
import threading
import time
from contextlib import suppress
from typing import Literal

from fleet.servers import free_port


class Link:
    def __init__(self, target: int) -> None:
        self.target = target
        # cut: connections are closed. stalled: nothing gets through until the link is up again.
        self.state: Literal["up", "cut", "stalled"] = "up"
        # The next reply that holds these bytes is dropped, with its connection.
        self.lose: bytes | None = None
        self.lost = 0
        self.port = free_port()
        self.listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self) -> None:
        self.state = "cut"
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self.relay, args=(self.listener.accept()[0],), daemon=True).start()

    def passes(self) -> bool:
        while self.state == "stalled":
            time.sleep(0.02)
        return self.state == "up"

    def relay(self, client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 18)
                if not data or not self.passes():
                    return
                if source is server and self.lose and self.lose in data:
                    self.lose = None
                    self.lost += 1
                    return
                (client if source is server else server).sendall(data)
