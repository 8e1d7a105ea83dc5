"""What a CLI inherits. It is an allow-list, because many variables would silently change who pays."""

from collections.abc import Collection, Mapping

_INHERITED = {
    *("HOME", "PATH", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR"),
    # Where a login is kept: in a file, or in the desktop's keyring.
    *("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    # The shims of version managers find the real program through these.
    *("ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "VOLTA_HOME"),
}


def inherited(environ: Mapping[str, str], also: Collection[str] = ()) -> dict[str, str]:
    return {name: value for name, value in environ.items() if name in _INHERITED or name in also}


def configured(env: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """Return a provider's own `env`. No shell stands between it and the CLI, so a leading `~/` is expanded here."""
    home = environ.get("HOME", "~")
    return {name: home + value[1:] if value.startswith("~/") else value for name, value in env.items()}
