"""Sign in with ChatGPT: what is stored, when it is refreshed, and what each reply of the issuer means."""

from translate.login.stored import Access

__all__ = ["Access"]
