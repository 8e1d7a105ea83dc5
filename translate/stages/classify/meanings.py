"""What the words of an error can mean, in any vendor's wording.

A meaning is a subject and a complaint about it in one sentence, such as "the prompt" and "too long".
Patterns are matched against the result of `plain`, whose length is bounded, and each gap in them is bounded too.
fixtures/stages/classify/wordings has the wordings and the near misses that they are held to.
"""

import re

from msgspec import Struct

from translate.stages.classify.error_shapes import LONGEST_WORDS, UpstreamError

_QUOTED_INPUT = re.compile(r"""['"]input['"]: ?['"\[{]|input_value=""")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OUTPUT_PARAMETER = re.compile(r"max_?(?:completion_?|output_?|new_?)?tokens")
# In these phrases "input" and "request" are not the prompt.
_BOILERPLATE = re.compile(r"input should|(?:invalid|bad) request|input validation|request id|\bbody\.")


def plain(error: UpstreamError) -> str:
    """Return the codes and words as lower-case sentences, so that `ModelNotFound` reads as "model not found"."""
    words = _QUOTED_INPUT.split(error.words[:LONGEST_WORDS], maxsplit=1)[0]
    text = ". ".join([*(_CAMEL_HUMP.sub(" ", code) for code in error.codes), words]).lower()
    text = (
        _OUTPUT_PARAMETER.sub("outputcap", text)
        .replace("\u2019", "'")
        .replace("can't", "cannot")
        .replace("n't", " not")
    )
    return _BOILERPLATE.sub("", re.sub(r"""[\s_`'"-]+""", " ", text))


class Meaning(Struct, frozen=True):
    """A meaning, with the signs that rule it out. `re` compiles each at its first use, which spares every start."""

    sign: str
    unless: str | None

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.sign, text)) and not (self.unless and re.search(self.unless, text))


def _meaning(*signs: str, unless: str | None = None) -> Meaning:
    return Meaning("|".join(signs), unless)


def _then(first: str, second: str, gap: int = 70) -> str:
    """Return a pattern for `first` and then `second`, at most `gap` characters apart in one sentence."""
    return rf"(?:{first})(?:(?!\. ).){{0,{gap}}}?(?:{second})"


def _near(one: str, other: str, gap: int = 70) -> str:
    return f"{_then(one, other, gap)}|{_then(other, one, gap)}"


PASSING_TROUBLE = _meaning(r"overload|temporar|(?:try again|retry) (?:later|shortly)")

# Limits of the account

_PACE = (
    r"(?:per|/|every|each) ?(?:\d{1,3} )?(?:sec(?:ond)?|min(?:ute)?)s?\b|\b(?:[io]?tpm|rpm|rps|qps|qpm)\b|concurren"
    r"|slow down|too (?:fast|quickly|frequent)|request frequency|频率|并发"
)
_SPENT = r"exhausted|depleted|used up|(?:run|ran) out|exceed|reached|\bhit\b|\bspent\b|consumed|used (?:all|100%)"
_MONEY = r"\b(?:balance|credits?|funds|money)\b"
_PERIOD = r"(?:per|/) ?(?:day|week|month)|\b(?:tpd|rpd)\b|for (?:today|the day|th(?:is|e) (?:week|month))"
_ALLOWANCE = (
    r"(?:daily|weekly|monthly|\d ?hours?|today s|free tier usage|\busage|\bplan|subscription|trial)"
    r" (?:[a-z]{1,12} ){0,2}?(?<!rate )(?:limit|quota|allowance|allocation|cap\b)"
    r"|(?:daily|weekly|monthly) rate limit|(?:hour|week|month|free) allocated quota"
)

THROTTLE = _meaning(_PACE, r"rate ?limit|too many requests|throttl|too many tokens, please wait")
# Where the code `insufficient_quota` stands for a rate, its words name that rate or link to a page about it.
RATE_QUOTA = _meaning(_PACE, r"#token limit|increase your quota limit", unless=_ALLOWANCE)
TOKEN_RATE = _meaning(r"tokens? (?:per |/ ?)min|per minute (?:input )?token|\b[io]?tpm\b")
NEVER_FITS = _meaning(
    r"request (?:is |was )?too (?:large|big)",
    _then(r"(?:single|one) request|request alone", r"exceed|larger|more than"),
)
SPENT_BALANCE = _meaning(
    _then(r"insufficient|not (?:have )?(?:enough|sufficient)|\bout of|negative|used all", _MONEY, 22),
    rf"\b(?:no|any) (?:remaining |more |available )?{_MONEY}(?! (?:were|was|will|have been))",
    _then(_MONEY, r"consumed|\bspent\b|(?:below|under) (?:the |a )?(?:min|zero|required)|\b0 (?:remaining|left)", 20),
    r"check your (?:account )?balance|wallet is empty|extra usage is required",
    _then(_MONEY, r"insufficient|too low|not (?:enough|sufficient)|exhausted|depleted|used up|run out|expired", 30),
    _then(_MONEY, r"is (?:zero|empty|negative|\$?0(?!\.\d*[1-9]))|(?:limit )?(?:exceeded|reached)", 10),
    _then(r"exceeded|exhausted|depleted|(?:consumed|spent) all|used up|(?:requires|need) more|positive", _MONEY, 25),
    _near(r"(?:spend(?:ing)?|billing|cost|credit|\bkey) (?:hard )?(?:limit|cap\b)|(?<!thinking )budget", _SPENT, 30),
    _near(
        r"account|payment|invoice|bill", r"overdue|past due|unpaid|in arrears|outstanding (?:bill|invoice|payment)", 30
    ),
    r"arrearage|payment (?:method )?(?:is )?required|non ?payment",
    _then(r"billing", r"not (?:been )?(?:active|enabled|set up)|disabled|inactive|suspended|closed", 15),
    r"you have reached your specified|欠费|(?:余额|额度)(?:不足|已?[用耗][尽完])",
    unless=rf"{_PACE}|(?:thinking|reasoning|retry|token|time) budget|budget tokens",
)
# A throttle may advertise a higher tier in the same words.
ASKS_FOR_MONEY = _meaning(
    r"\btop up\b|recharge|充值",
    _then(r"\b(?:add|buy|purchase|deposit|refill)\b", rf"{_MONEY}|payment method", 15),
    unless=rf"{THROTTLE.sign}|\blimits?\b|(?:higher|larger|more|increase your) quota"
    r"|schema|\bfunction|\btools?\b",
)
SPENT_ALLOWANCE = _meaning(
    _then(_ALLOWANCE, _SPENT, 40),
    rf"(?:{_SPENT})[^,;.]{{0,30}}?(?:{_ALLOWANCE})",
    _then(r"limited to", _PERIOD, 30),
    _near(r"\b(?:daily|weekly|monthly) (?:free )?(?:messages|requests|tokens)", rf"{_SPENT}|finished|\bno more", 20),
    r"(?:come back|try again|resets?) (?:tomorrow|next (?:week|month))",
    _near(_PERIOD, rf"{_SPENT}|too many", 160),
    _near(r"\b(?:plan|subscription|trial|package)\b", r"expired|has ended", 20),
    _then(r"quota|free tier", r"exhausted|used up|depleted", 25),
    r"(?:insufficient|exhausted your|used up your|out of) (?:[a-z]{1,12} )?quota|使用上限",
    unless=rf"{_PACE}|request rate|shortly|in a (?:moment|few seconds)",
)
# With status 429 these words are usually about a rate.
SOME_QUOTA = _meaning(_near(r"quota", _SPENT, 30))

# The size of the prompt

_EXCESS = (
    r"exceed|too (?:long|large|big|many|much|lengthy)|(?:longer|larger|greater|more|bigger) than|overflow"
    r"|\bover the|beyond|surpass"
    r"|above the|not fit|cannot fit|\d (?:tokens )?> ?\d|must (?:be|have) (?:<|less|at most|no more|under)"
)
_WINDOW = (
    r"context (?:length|window|size|limit|capacity)|max(?:imum)? (?:context|(?:model|seq(?:uence)?) len)|\bn ctx"
    r"|model s (?:context|maximum length|window)|window of th(?:e|is) model"
)
_PROMPT = r"\b(?:prompts?|inputs?|messages?|conversation|history)\b"
_PROMPT_SIZE = rf"(?:{_PROMPT}|\btotal|\bsequence) (?:tokens?|length)|(?:number|length) of (?:{_PROMPT}|tokens)"
_TOO_BIG = r"too (?:long|large|big|lengthy)"
_COUNT = r"\b(?:\d{4,9}|\d{1,3}(?:,\d{3}){1,2}|\d{1,4}k)\b"
_BOUND = rf"limit|\bmax|at most|up to|\bonly|allow|capacity|window|\bover\b|{_EXCESS}"
_UNIT = r"tokens?\b|length|\bsize|bytes|characters|\d ?[km]i?b\b"
_OUTPUT_SIZE = r"outputcap|(?:output|completion|thinking|reasoning) (?:token|length|budget)|budget tokens"
# Compacting cannot help if the output limit alone is too high.
_ONLY_THE_OUTPUT = rf"^(?!.*(?:{_PROMPT}|1, got \d\d)).*(?:{_OUTPUT_SIZE})"
_SMALL_FIELD = (
    r"\b(?:name|description|id|identifier|schema|enum|stop|metadata|url|uri|key|headers?|image|file|audio|pattern)s?\b"
    r"|\btools\b|\bfunctions\b|outputcap|output tokens"
)
_SLOWNESS = r"\btook\b|taking|timed? ?out|deadline|wait|queue"

FULL_WINDOW = _meaning(
    _near(_WINDOW, _EXCESS),
    _then(_WINDOW, r"\b(?:full|reached|exhausted)\b", 15),
    r"max(?:imum)? (?:allowed )?(?:context|prompt|input) (?:length|size|window|tokens) (?:is|of) \d",
    _then(_WINDOW, r"is only \d", 1),
    r"context (?:is |was )?(?:overflow|exceeded|full\b|too (?:long|large|big))|trying to keep the first",
    r"(?:prompt|conversation) (?:is |was )?too (?:long|large)",
    r"out of context|(?:not enough|insufficient|no (?:more )?room in the) context",
    r"(?:上下文|输入|prompt).{0,12}(?:超长|过长|太长|超[过出限])|超[过出].{0,12}上下文",
    unless=f"{_ONLY_THE_OUTPUT}|{_PACE}",
)
LONG_PROMPT = _meaning(
    _near(_PROMPT_SIZE, _EXCESS),
    _then(_PROMPT, r"(?:not|cannot) fit|outgr[oe]w|grown (?:past|beyond|too)|more tokens than", 30),
    _then(r"(?<!stop )\bsequence\b", _TOO_BIG, 10),
    _then(r"range of", _PROMPT_SIZE, 5),
    _then(r"reduce|shorten|\b(?:trim|truncate) (?:your|the|earlier|older)", _PROMPT, 25),
    _then(rf"{_PROMPT} (?:exceeds?|is (?:over|beyond))", r"model s (?:capacity|limit|max)", 10),
    _then(rf"{_PROMPT} (?:resulted in|came to|totals?)", rf"{_COUNT} tokens", 5),
    _then(rf"(?:{_PROMPT}|request) (?:is|has|contains) \d[\d,]{{0,12}} tokens", r"limit|max|only", 40),
    _then(r"(?:only|at most|up to|limited to) (?:[a-z]{1,12} )?\d[\d,]{0,12} tokens", rf"{_PROMPT}|request has", 30),
    _then(r"(?:combined|total) (?:size|length) of (?:all |the )?messages", _EXCESS, 30),
    r"outputcap must be at least 1, got \d\d",  # A server that subtracts the prompt from its window got less than 0.
    _then(r"\binputs?\b.{0,30}outputcap", _EXCESS, 30),
    r"too many (?:[a-z]{1,8} )?(?:tokens|messages)|tokens in request more than",
    _then(r"exceed", r"(?:model|max(?:imum)?) token limit", 15),
    unless=f"{_ONLY_THE_OUTPUT}|{_then(r'name|description', _EXCESS, 30)}",
)
LARGE_REQUEST = _meaning(
    _then(rf"{_PROMPT}|\b(?:request|payload|body|entity|text)\b", rf"{_TOO_BIG}|{_then(_EXCESS, _UNIT, 40)}"),
    _then(r"(?:request|payload|body) (?:size|length)|token (?:count|limit)|\d tokens", _EXCESS, 25),
    unless=f"{_near(_SMALL_FIELD, _EXCESS)}|{_ONLY_THE_OUTPUT}|{_SLOWNESS}",
)
# Whatever the words, a refusal that sets one large count of tokens against another is about the prompt's size.
TWO_SIZES = _meaning(
    rf"^(?=.*{_COUNT} (?:[a-z]{{1,8}} )?token|.*\btokens?:? \(?{_COUNT})"
    rf"(?=.*(?:{_BOUND})).*?{_COUNT}.{{1,90}}?{_COUNT}",
    unless=f"{_OUTPUT_SIZE}|{_SMALL_FIELD}|{_SLOWNESS}|{_PERIOD}|quota|logit|vocab",
)
MANY_IMAGES = _meaning(
    r"too many (?:images|media)|too much media|many image|(?:at most|maximum of|up to|more than) [1-9]\d{0,4} image",
    _near(r"number of (?:input )?images|image count", _EXCESS, 30),
)

# What the model lacks

_LACKS = (
    r"(?:not|cannot) (?:currently |yet |be )?(?:support|accept|enabled|available|allowed|capable)|unsupported"
    r"|no support|no endpoints|only supported|disabled|turned off|不支持|incapable"
    r"|\bmodel (?:\S{1,60} ){0,4}(?:lacks|does not have|cannot (?:use|call|handle)|is unable to)"
)
_TOOLS = (
    r"\btools\b|\btool (?:use|call(?:s|ing)?)\b|function ?call(?:s|ing)?"
    r"|(?:call(?:ing)? |^|\. )functions\b|tool support|工具调用"
)
_IMAGES = r"\bimages?\b|vision|multi ?modal|图[片像]"
_THINKING = r"thinking|reasoning|\beffort"

NO_TOOLS = _meaning(
    _near(_LACKS, _TOOLS, 24),
    r"enable auto tool choice|requires jinja|\bno (?:tool|function) (?:use|call(?:ing)?) (?:capabilit|support|abilit)",
    r"(?:tool (?:use|calling)|function calling) is unavailable|^(?:.*\. )?tools: extra inputs",
    _then(
        r"(?:unrecognized|unknown|unexpected) (?:request )?(?:argument|parameter|field)", r"\btools\b(?![\[.]\S)", 12
    ),
    unless=r"tools ?[\[.]\d|parallel|schema|\bstrict|response format|tool type|custom tools|built in|reasoning effort"
    r"|tool choice (?:required|any)",
)
NO_IMAGES = _meaning(
    _near(_LACKS, _IMAGES, 30),
    r"not an? (?:multi ?modal|vision|vlm)|unknown variant image url|text only model|at most 0 image",
    unless=r"\bformat|mime|media type|image type|unsupported image(?! (?:input|url))|\brole\b|animated",
)
BAD_IMAGE = _meaning(_near(r"\bimage\b", r"too large|exceeds|corrupt|could not process|media type", 25))
NO_EFFORT = _meaning(
    _near(_LACKS, _THINKING, 30),
    _near(r"\beffort|thinking level", r"invalid|unknown|unrecognized|must be|not permitted", 40),
    unless=r"tool choice|signature|reasoning (?:content|details)|\bblocks?\b|summar|temperature|top [pk]|encrypted",
)
TEMPLATE_FAULT = _meaning(r"jinja exception|system message must be at the beginning|roles must alternate")

# The model's own slips

NO_CALL = _meaning(r"did not call a tool")
MALFORMED_CALL = _meaning(
    r"tool use failed|malformed (?:function|tool) call|failed to call a function|output parse failed",
    r"(?:error parsing|failed to parse) (?:the )?(?:tool|function) call",
    _then(r"model (?:produced|generated|returned)", r"(?:invalid|malformed) (?:tool|function|sequence)", 10),
    unless=r"messages ?[\[.]\d|arguments as json",  # These are about a call in the history, which a retry sends again.
)

# Keys and names

_KEY = (
    r"(?:api ?|access |subscription )key|(?:access|auth(?:entication)?|bearer|api|security) token|credentials?\b"
    r"|令牌|密钥"
)
_VOID = r"is (?:wrong|malformed)|revoked|deactivated|has expired|(?:been|was) deleted|not (?:correct|exist|recogni)"
_MODEL = r"\b(?:model|deployment)\b"
_GONE = r"unknown|deprecated|discontinued|shut down|not (?:recogni[sz]ed|offered|served)|not available\.?$"

BAD_KEY = _meaning(
    _then(r"invalid|incorrect|wrong|missing|expired|revoked|\bbad|\bno\b|\bvalid|check (?:the|your)|无效", _KEY, 12),
    _then(_KEY, r"invalid|incorrect|not valid|expired|revoked|missing|not found|disabled|leaked|无效", 36),
    _then(r"unknown|unrecogni[sz]ed|malformed|(?:not|unable to|failed to) (?:verify|validate|find)", _KEY, 8),
    _then(rf"{_KEY}|authorization header|\b(?:your|the|this) (?:key|token) (?=is|has|was|you)", _VOID, 24),
    r"(?:^|\. )(?:invalid|bad|expired) (?:token|key)\.?$|not authenticated|authentication (?:is )?required",
    r"authentication fail|failed to authenticate|unauthenticated|unauthorized: invalid|key you provided is invalid",
    unless=r"schema|\btools?\b|\bfunction",  # A tool may have a parameter named for a key.
)
UNKNOWN_MODEL = _meaning(
    _then(_MODEL, r"not exists?\b|not (?:be )?found|decommissioned|no longer (?:available|supported)|been retired", 90),
    rf"(?:invalid|unknown|unsupported|not supported|no such|unrecognized|not find(?: the)?) {_MODEL}",
    rf"not a (?:valid|known|supported) {_MODEL}",
    r"(?:^|\. )(?:the )?(?:requested )?model (?:\S{1,60} ){0,4}is not supported\.?$|model.{0,60} has been removed",
    r"model not (?:recogni[sz]ed|known)",
    r"\bno model (?:named|called|with|found|match)|not (?:one of|among|in) the (?:[a-z]{1,12} ){0,3}models",
    rf"(?:not|unable to|failed to) (?:resolve|serve|recogni[sz]e|locate) (?:the )?{_MODEL}",
    rf"(?:^|\. )(?:the )?(?:requested )?model (?:\S{{1,60}} ){{0,5}}(?:is|was|has been) (?:{_GONE})",
    r"model (?:id|identifier|name) is (?:invalid|not valid)|supported (?:api )?model names|模型不存在",
    unless=_then(r"\b(?:tool|function|file|item|field)s?\b", r"not exist|not found", 40)
    + r"|model (?:output|response|param)",
)
# A router answers 404 when the account's own settings leave it no host for a model that exists.
NO_HOST = _meaning(r"no (?:endpoints|allowed providers) .{0,20}(?:matching|that|available)")
