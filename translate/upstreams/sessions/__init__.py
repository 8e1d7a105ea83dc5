"""What the two CLI routes share.

A CLI takes only user messages, so history reaches it as text: `blocks`. A `request` is a request in those
terms. `continuation` finds the part of it that a session does not hold yet, and `seating` decides which
session serves it.
"""
