"""A link to a server on loopback that is slow, or that goes dead."""

import math
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread


@contextmanager
def link(port, bytes_a_second=math.inf, dead_after=math.inf):
    """Gives its address. Like a router with a long queue, it takes all and passes it on in time."""

    def carry(source, sink):
        carried = 0
        with suppress(OSError), ThreadPoolExecutor(1) as wire:
            while carried < dead_after and (data := source.recv(1 << 16)):
                carried += len(data)
                wire.submit(time.sleep, len(data) / bytes_a_second)
                wire.submit(sink.sendall, data)

    def accept():
        with suppress(OSError):
            while near := own(listening.accept()[0]):
                far = own(socket.create_connection(("127.0.0.1", port)))
                for ends in ((near, far), (far, near)):
                    Thread(target=carry, args=ends, daemon=True).start()

    def own(connection):
        stack.callback(hang_up, connection)
        return connection

    def hang_up(connection):
        with connection, suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:
        listening = own(socket.create_server(("127.0.0.1", 0)))
        Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listening.getsockname()[1]}"
