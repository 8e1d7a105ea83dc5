"""All I/O: sockets to upstreams, processes, files, clocks and random ids.

What a request or an answer means is decided in `translate`. This package decides matters of I/O, such as how long to
wait, when to ask for models again and when to stop a process.
"""
