"""Strict imitations of the upstream APIs, on loopback.

They are written from the vendors' documents and import no product code, so that a misreading in the
product is not repeated here. A test scripts what the model says (`script`); the stand-in refuses what
the real API would refuse, and words the script in its own wire format.
"""
