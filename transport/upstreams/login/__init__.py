"""Sign in with ChatGPT: the credential file, the calls to the issuer and the loopback callback."""
