"""All I/O: sockets to upstreams, processes, files, clocks and random ids. It acts, and `translate` decides."""
