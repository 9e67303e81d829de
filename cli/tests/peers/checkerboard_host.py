"""Asks a library for its game type during a search that ends only when it is told to, as CheckerBoard does."""

import ctypes
import sys
import threading
import time

library = ctypes.CDLL(sys.argv[1])
board = (ctypes.c_int * 8 * 8)()
for x in range(8):
    for y in [0, 1, 2, 5, 6, 7]:
        board[x][y] = (6 if y < 3 else 5) * ((x + y + 1) % 2)
status, reply, play_now = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1024), ctypes.c_int(0)
arguments = [board, 2, ctypes.c_double(100_000), status, ctypes.byref(play_now), 1, 0, None]
search = threading.Thread(target=library.getmove, args=arguments, daemon=True)
search.start()
for _ in range(6000):
    if not status.value:
        time.sleep(0.01)
command = threading.Thread(target=library.enginecommand, args=[b"get gametype", reply], daemon=True)
command.start()
command.join(60)
assert search.is_alive(), status.value
print(reply.value.decode())
play_now.value = 1
search.join(60)
