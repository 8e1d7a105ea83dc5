"""translate/ is pure: it touches no file, process, network, terminal or clock, and draws no random number.

What is not listed here is refused, so each new import is a decision. The check reads the source. It catches
mistakes, and is no sandbox against code that hides what it does.
"""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "translate"

# Every public member of these modules is pure. A submodule that must be imported needs an entry of its own.
PURE_MODULES = {
    *("__future__", "abc", "binascii", "bisect", "collections", "collections.abc", "copy", "dataclasses", "decimal"),
    *("difflib", "enum", "fractions", "functools", "hashlib", "heapq", "hmac", "html", "ipaddress", "itertools"),
    *("math", "operator", "re", "string", "struct", "textwrap", "types", "typing", "unicodedata", "urllib.parse"),
    *("zlib", "msgspec", "msgspec.json", "msgspec.msgpack", "msgspec.structs"),
}

# These modules also have members that read or write, so only the listed ones may be used.
PURE_MEMBERS = {
    "base64": {"b64decode", "b64encode", "urlsafe_b64decode", "urlsafe_b64encode"},
    "contextlib": {"contextmanager", "suppress"},
    "datetime": {"UTC", "date", "datetime", "timedelta", "timezone", "tzinfo"},
    "gzip": {"BadGzipFile", "GzipFile", "decompress"},
    "io": {"BytesIO", "StringIO"},
    "json": {"JSONDecodeError", "dumps", "loads"},
    "plistlib": {"dumps", "loads"},
    "pybase64": {"b64decode", "b64encode", "urlsafe_b64decode", "urlsafe_b64encode"},
    "shlex": {"join", "quote", "split"},
    "tomllib": {"TOMLDecodeError", "loads"},
    "zstandard": {"ZstdDecompressor", "ZstdError"},
}

# These open a file when they are given a path, so a call must name this keyword and have no positional argument.
IN_MEMORY_KEYWORDS = {"gzip.GzipFile": "fileobj"}

IMPURE_BUILTINS = {"open", "print", "input", "exec", "eval", "__import__", "breakpoint", "__builtins__"}
CLOCK_READS = {"now", "today", "utcnow"}

MOVE_IT = "Do this in transport/ or server/, and pass the result in as an argument."
OR_LIST_IT = f"{MOVE_IT} If it is pure, add it to PURE_MODULES or PURE_MEMBERS in tests/test_purity.py."


def impurities(source):
    """Return a message for each impure thing in a module's source, in the order of its lines."""
    tree = ast.parse(source)
    imported = imported_names(tree)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    found = {
        (node.lineno, problem) for node in ast.walk(tree) for problem in problems_of(node, parents.get(node), imported)
    }
    return [f"line {line}: {problem}" for line, problem in sorted(found)]


def imported_names(tree):
    """Return the dotted name that each imported name stands for."""
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                names[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            names |= {alias.asname or alias.name: f"{source_of(node)}.{alias.name}" for alias in node.names}
    return names


def source_of(node):
    return PACKAGE if node.level else node.module


def dotted_name(node, imported):
    """Return what an expression such as `dt.datetime.now` stands for, or None unless it starts at an import."""
    if isinstance(node, ast.Attribute):
        owner = dotted_name(node.value, imported)
        return owner and f"{owner}.{node.attr}"
    return imported.get(node.id) if isinstance(node, ast.Name) else None


def problems_of(node, parent, imported):
    name = dotted_name(node, imported)
    is_called = isinstance(parent, ast.Call) and parent.func is node
    match node:
        case ast.Import(names=aliases):
            yield from unlisted(alias.name for alias in aliases if not is_listed_module(alias.name))
        case ast.ImportFrom(names=aliases):
            names = [f"{source_of(node)}.{alias.name}" for alias in aliases]
            yield from unlisted(name for name in names if not (is_listed_module(name) or is_listed_member(name)))
        case ast.Name(id=word, ctx=ast.Load()) if word in IMPURE_BUILTINS and not name:
            yield f"`{word}` is an impure builtin. {MOVE_IT} If it is a variable of yours, rename it."
        # A call counts on any object, because an alias or an instance reads the clock as the class does.
        case ast.Attribute(attr=word) if word in CLOCK_READS and (is_called or (name or "").startswith("datetime.")):
            yield f"`{ast.unparse(node)}` reads the clock. {MOVE_IT}"
        case _ if is_called and name in IN_MEMORY_KEYWORDS:
            if parent.args or IN_MEMORY_KEYWORDS[name] not in [keyword.arg for keyword in parent.keywords]:
                yield f"`{name}` may open a file. Give it bytes in memory as `{IN_MEMORY_KEYWORDS[name]}=`."
        # Only a whole dotted name is judged. A module that is passed around would escape the list of its members.
        case _ if name and not isinstance(parent, ast.Attribute) and not is_listed_member(name):
            yield from unlisted([name])


def unlisted(names):
    return [f"`{name}` is not on the list of pure things. {OR_LIST_IT}" for name in names]


def is_own(name):
    return name.partition(".")[0] == PACKAGE


def is_listed_module(name):
    return is_own(name) or name in PURE_MODULES or name in PURE_MEMBERS


def is_listed_member(name):
    """Tell whether a dotted name leads through a listed module to one of its pure members."""
    module, member = name, "*"
    while module and not is_listed_module(module):
        module, _, member = module.rpartition(".")
    if module in PURE_MEMBERS:
        return member in PURE_MEMBERS[module]
    return is_own(name) or (bool(module) and member != "*" and not member.startswith("_"))


def test_every_module_of_translate_is_pure():
    files = sorted((ROOT / PACKAGE).rglob("*.py"))
    found = [f"{file.relative_to(ROOT)}, {problem}" for file in files for problem in impurities(file.read_bytes())]

    assert ROOT / PACKAGE / "__init__.py" in files
    assert not found, "\n".join(found)


def test_an_impure_module_is_told_where_and_what_to_do():
    source = (
        "import shutil\nfrom datetime import datetime\nopen('x', 'w').write('')\ndatetime.now()\nshutil.rmtree('x')"
    )

    assert impurities(source) == [
        f"line 1: `shutil` is not on the list of pure things. {OR_LIST_IT}",
        f"line 3: `open` is an impure builtin. {MOVE_IT} If it is a variable of yours, rename it.",
        f"line 4: `datetime.now` reads the clock. {MOVE_IT}",
        f"line 5: `shutil.rmtree` is not on the list of pure things. {OR_LIST_IT}",
    ]


@pytest.mark.parametrize(
    ("source", "culprit"),
    [
        *((f"{name}('x')", name) for name in ("open", "print", "input", "exec", "eval", "__import__", "breakpoint")),
        ("say = print", "print"),
        ("from builtins import open as read", "builtins.open"),
        ("def f():\n    import os", "os"),
        ("import transport", "transport"),
        ("import urllib.request", "urllib.request"),
        ("from urllib import request", "urllib.request"),
        ("import urllib.parse\nurllib.request.urlopen", "urllib.request.urlopen"),
        ("from time import monotonic as tick", "time.monotonic"),
        ("import io\nio.open('x')", "io.open"),
        ("import io as memory\nmemory.FileIO('x')", "io.FileIO"),
        ("import io\nother = io", "io"),
        ("from io import *", "io.*"),
        ("from json import load", "json.load"),
        ("import contextlib\ncontextlib.chdir('x')", "contextlib.chdir"),
        ("import zstandard\nzstandard.open('x')", "zstandard.open"),
        ("import gzip\ngzip.GzipFile('x')", "gzip.GzipFile"),
        ("from gzip import GzipFile\nGzipFile(filename='x')", "gzip.GzipFile"),
        ("import datetime as dt\ndt.datetime.utcnow()", "dt.datetime.utcnow"),
        ("from datetime import date as day\nday.today()", "day.today"),
        ("from datetime import datetime\nclock = datetime\nclock.now()", "clock.now"),
        ("from datetime import datetime\nfield(default_factory=datetime.now)", "datetime.now"),
    ],
)
def test_an_impurity_is_caught(source, culprit):
    (problem,) = impurities(source)

    assert f"`{culprit}`" in problem


@pytest.mark.parametrize(
    "source",
    [
        "import urllib.parse\nurllib.parse.quote('x')",
        "from urllib import parse\nparse.quote('x')",
        "import gzip, io\ngzip.GzipFile(fileobj=io.BytesIO(b''))",
        "from datetime import UTC, datetime\ndef f(now): return datetime.fromtimestamp(now, UTC)",
        "def f(call, moment): return call.input, call.open(), moment.now",
        "class Call:\n    input: str",
        "from . import neighbour\nneighbour.anything()",
    ],
)
def test_pure_code_passes(source):
    assert impurities(source) == []
