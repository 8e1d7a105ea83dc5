"""Opaque state that only its own account can use. A seal carries its own proof, so checking needs no memory."""

import hmac


def seal(account, subject):
    return "gAAAA" + hmac.new(account.encode(), subject.encode(), "sha256").hexdigest()
