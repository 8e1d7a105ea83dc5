"""A request as the model reads it: one run of blocks, with neighbouring turns of a role merged."""

import json
from dataclasses import dataclass
from itertools import groupby

THINKING = ("thinking", "redacted_thinking")
TOKENS_PER_IMAGE = 100


@dataclass(frozen=True)
class Block:
    role: str  # "tools" and "instructions" for the two top-level fields
    path: str
    content: dict

    @property
    def type(self):
        return self.content.get("type")

    @property
    def marker(self):
        return self.content.get("cache_control")

    @property
    def unmarked(self):
        return {key: value for key, value in self.content.items() if key != "cache_control"}

    @property
    def nested(self):
        return as_blocks(self.content.get("content", [])) if self.type == "tool_result" else []

    @property
    def images(self):
        return [block["source"] for block in (self.content, *self.nested) if block.get("type") == "image"]

    @property
    def tokens(self):
        characters = len(json.dumps(self.unmarked)) - sum(len(image["data"]) for image in self.images)
        return characters // 4 + TOKENS_PER_IMAGE * len(self.images)


def as_blocks(content):
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content


def message_blocks(body):
    return [
        Block(message["role"], f"messages.{i}.content.{j}", block)
        for i, message in enumerate(body["messages"])
        for j, block in enumerate(as_blocks(message["content"]))
    ]


def prompt_blocks(body):
    tools = [Block("tools", f"tools.{i}", tool) for i, tool in enumerate(body.get("tools", []))]
    system = [Block("instructions", f"system.{i}", text) for i, text in enumerate(as_blocks(body.get("system", [])))]
    return tools + system + message_blocks(body)


def turns(body):
    return [(role, list(blocks)) for role, blocks in groupby(message_blocks(body), lambda block: block.role)]
