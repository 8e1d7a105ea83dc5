"""What the two CLI routes share.

A CLI takes only user messages, so history reaches it as text, which `translate.stages.render_blocks` writes.
`request` puts a turn in those terms. `continuation` finds the part of it that a session has not seen yet, and
`seating` decides which session serves it.
"""
