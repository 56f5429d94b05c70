"""hold.py PORT COUNT - opens COUNT silent connections to 127.0.0.1:PORT, says so, and keeps them."""
import signal
import socket
import sys

held = [socket.create_connection(("127.0.0.1", int(sys.argv[1]))) for _ in range(int(sys.argv[2]))]
print("holding", flush=True)
signal.pause()
