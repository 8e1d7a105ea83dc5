"""Sign in with ChatGPT: what is stored, when it is refreshed, and what each reply of the issuer means."""
