"""forward.py PORT - prints a free loopback port and relays its connections to 127.0.0.1:PORT."""
import contextlib
import socket
import sys
import threading


def relay(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
while True:
    near, _ = listener.accept()
    far = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    for ends in (near, far), (far, near):
        threading.Thread(target=relay, args=ends, daemon=True).start()
