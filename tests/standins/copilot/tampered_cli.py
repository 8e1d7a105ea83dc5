"""Relay the real Copilot CLI's JSON-RPC and falsify chosen frames, for faults that it cannot be made to show.

Usage: tampered_cli.py RULES_FILE PROGRAM [ARGUMENTS]

The file holds an object. A key is an event type, or a method, which stands for its reply. Its value may have:

    before      messages to send first; one with a `type` is wrapped as a session event
    change      fields that replace those of the event's data or of the reply's result
    error       a JSON-RPC error that replaces the reply
    drop        true leaves the frame out
    garble      true sends bytes that are no frame in its place
    exit        true ends this process and the CLI in its place
    after       messages to send afterwards
    when_file   `after` waits until this file exists

Two keys are special. `stray` ("silent" or "chatty") starts a process outside the group that holds the output
open until RULES_FILE is gone. `record` names a file that gets every message from the host, one a line.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

POLL_SECONDS = 0.05
STRAY_LIFETIME_SECONDS = 120


def read_frames(stream):
    while header := stream.readline():
        stream.readline()
        yield json.loads(stream.read(int(header.partition(b":")[2])))


def frame(message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Relay:
    def __init__(self, rules, cli):
        self._rules = rules
        self._cli = cli
        self._methods = {}
        self._session_id = None
        self._writing = threading.Lock()

    def carry_requests(self):
        with open(0, "rb", closefd=False) as host, open(self._rules.get("record", os.devnull), "a") as record:
            for message in read_frames(host):
                print(json.dumps(message), file=record, flush=True)
                if "method" in message:
                    self._methods[message["id"]] = message["method"]
                    self._session_id = message["params"].get("sessionId", self._session_id)
                    self._cli.stdin.write(frame(message))
                    self._cli.stdin.flush()
        self._cli.stdin.close()

    def carry_answers(self):
        for message in read_frames(self._cli.stdout):
            if message.get("method") == "session.event":
                event = message["params"]["event"]
                self._apply(self._rules.get(event["type"], {}), message, event["data"])
            else:
                self._apply(self._rules.get(self._methods.get(message.get("id")), {}), message, message.get("result"))

    def _apply(self, rule, message, payload):
        self._invent(rule.get("before", []))
        if rule.get("exit"):
            self._cli.kill()
            os._exit(1)
        if "change" in rule:
            payload.update(rule["change"])
        if "error" in rule:
            message = {"id": message["id"], "error": rule["error"]}
        if not rule.get("drop"):
            self._write(b"this is no frame\r\n\r\n" if rule.get("garble") else frame(message))
        if "when_file" in rule:
            threading.Thread(target=self._invent_later, args=(rule,), daemon=True).start()
        else:
            self._invent(rule.get("after", []))

    def _invent_later(self, rule):
        while not Path(rule["when_file"]).exists():
            time.sleep(POLL_SECONDS)
        self._invent(rule["after"])

    def _invent(self, messages):
        for message in messages:
            event = {"method": "session.event", "params": {"sessionId": self._session_id, "event": message}}
            self._write(frame(event if "type" in message else message))

    def _write(self, data):
        with self._writing:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def leave_stray(manner, rules_file):
    """A chatty stray keeps writing once the relay is gone, as a process that inherited the pipe might."""
    relay = os.getpid()
    if os.fork():
        return
    os.setsid()
    deadline = time.monotonic() + STRAY_LIFETIME_SECONDS
    try:
        while rules_file.exists() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            if manner == "chatty" and os.getppid() != relay:
                os.write(1, frame({"method": "session.lifecycle", "params": {}}))
    finally:
        os._exit(0)


def main(rules_file, *command):
    rules = json.loads(Path(rules_file).read_text())
    if "stray" in rules:
        leave_stray(rules["stray"], Path(rules_file))
    relay = Relay(rules, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    threading.Thread(target=relay.carry_requests, daemon=True).start()
    relay.carry_answers()


if __name__ == "__main__":
    main(*sys.argv[1:])
