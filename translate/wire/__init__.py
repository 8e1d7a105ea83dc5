"""The structs of each API as they are on the wire, whichever side speaks it."""
