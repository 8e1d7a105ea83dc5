"""The limits of hosted models, by service. `tools/tabulate` writes this file, so do not edit it.

A line holds a model's id, its context window, its output limit, `image` or `text`, and its reasoning efforts.
`?` means unknown, and `-` means none. The lines stay text until a service is used, which keeps the start quick.
"""

# Cut from the npm package @earendil-works/pi-ai@1.11.0 (https://github.com/earendil-works/pi), under this licence:
#
# MIT License
#
# Copyright (c) 2025 Mario Zechner
#
# Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
# documentation files (the "Software"), to deal in the Software without restriction, including without limitation the
# rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to
# permit persons to whom the Software is furnished to do so, subject to the following conditions:
#
# The above copyright notice and this permission notice shall be included in all copies or substantial portions of the
# Software.
#
# THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE
# WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
# COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
# OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.

LINES = {
    "azure": """\
chat-latest 400000 128000 image ?
deepseek-v4-pro 1000000 384000 text ?
gpt-4.1 1047576 32768 image -
gpt-4.1-mini 1047576 32768 image -
gpt-4o 128000 16384 image -
gpt-4o-2024-08-06 128000 16384 image -
gpt-4o-2024-11-20 128000 16384 image -
gpt-4o-mini 128000 16384 image -
gpt-5.1 272000 128000 image none,low,medium,high
gpt-5.2 272000 128000 image none,low,medium,high,xhigh
gpt-5.2-pro 272000 128000 image medium,high,xhigh
gpt-5.3-codex 272000 128000 image none,low,medium,high,xhigh
gpt-5.4 922000 128000 image none,low,medium,high,xhigh
gpt-5.4-mini 272000 128000 image none,low,medium,high,xhigh
gpt-5.4-nano 272000 128000 image none,low,medium,high,xhigh
gpt-5.4-pro 922000 128000 image medium,high,xhigh
gpt-5.5 922000 128000 image none,low,medium,high,xhigh
gpt-5.5-pro 922000 128000 image medium,high,xhigh
gpt-5.6-cyber 272000 128000 image low,medium,high,xhigh,max
gpt-5.6-luna 922000 128000 image none,low,medium,high,xhigh,max
gpt-5.6-sol 922000 128000 image none,low,medium,high,xhigh,max
gpt-5.6-terra 922000 128000 image none,low,medium,high,xhigh,max
gpt-6-astra 922000 128000 image low,medium,high,xhigh,max
gpt-6-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6-cyber 922000 128000 image low,medium,high,xhigh,max
gpt-6-luna 922000 128000 image none,low,medium,high,xhigh,max
gpt-6-luna-healthcare 922000 128000 image none,low,medium,high,xhigh,max
gpt-6-sol 922000 128000 image none,low,medium,high,xhigh,max
gpt-6.1-sol 922000 128000 image low,medium,high,xhigh,max
gpt-6.1-sol-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.1-terra 922000 128000 image none,low,medium,high,xhigh,max
gpt-6.1-terra-healthcare 922000 128000 image none,low,medium,high,xhigh,max
gpt-6.2-astra 922000 128000 image low,medium,high,xhigh,max
gpt-6.2-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.2-sol 922000 128000 image low,medium,high,xhigh,max
gpt-6.2-sol-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.3-astra 272000 128000 image low,medium,high,xhigh,max
gpt-6.3-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-daybreak-blue-latest 922000 128000 image none,low,medium,high,xhigh,max
gpt-daybreak-red-latest 272000 128000 image none,low,medium,high,xhigh,max
""",
    "bedrock": """\
amazon.nova-2-lite-v1:0 1000000 65535 image ?
amazon.nova-lite-v1:0 300000 10000 image -
amazon.nova-micro-v1:0 128000 10000 text -
amazon.nova-pro-v1:0 300000 10000 image -
anthropic.claude-fable-5 1000000 128000 image ?
anthropic.claude-fable-5-1 1000000 128000 image ?
anthropic.claude-fable-5-2 1000000 128000 image ?
anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 image ?
anthropic.claude-haiku-5-5 1000000 128000 image ?
anthropic.claude-opus-4-1-20250805-v1:0 200000 32000 image ?
anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 image ?
anthropic.claude-opus-4-6-v1 1000000 128000 image ?
anthropic.claude-opus-4-7 1000000 128000 image ?
anthropic.claude-opus-4-8 1000000 128000 image ?
anthropic.claude-opus-5-5 1000000 128000 image ?
anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 image ?
anthropic.claude-sonnet-4-6 1000000 128000 image ?
anthropic.claude-sonnet-5 1000000 128000 image ?
anthropic.claude-sonnet-5-5 1000000 128000 image ?
deepseek.v3-v1:0 163840 81920 text ?
deepseek.v3.2 163840 81920 text ?
global.amazon.ergo-1.0 1048576 131072 text ?
global.amazon.nova-2-lite-v1:0 1000000 65535 image ?
global.anthropic.claude-fable-5 1000000 128000 image ?
global.anthropic.claude-fable-5-1 1000000 128000 image ?
global.anthropic.claude-fable-5-2 1000000 128000 image ?
global.anthropic.claude-haiku-4-5-20251001-v1:0 200000 64000 image ?
global.anthropic.claude-haiku-5-5 1000000 128000 image ?
global.anthropic.claude-opus-4-5-20251101-v1:0 200000 64000 image ?
global.anthropic.claude-opus-4-6-v1 1000000 128000 image ?
global.anthropic.claude-opus-4-7 1000000 128000 image ?
global.anthropic.claude-opus-4-8 1000000 128000 image ?
global.anthropic.claude-opus-5 1000000 128000 image ?
global.anthropic.claude-opus-5-5 1000000 128000 image ?
global.anthropic.claude-sonnet-4-5-20250929-v1:0 200000 64000 image ?
global.anthropic.claude-sonnet-4-6 1000000 128000 image ?
global.anthropic.claude-sonnet-5 1000000 128000 image ?
global.anthropic.claude-sonnet-5-5 1000000 128000 image ?
global.moonshotai.kimi-k3 1048576 128000 image ?
global.moonshotai.kimi-k3.1 1048576 ? image ?
global.openai.gpt-5.6-luna 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-5.6-sol 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-5.6-terra 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-6-astra 922000 128000 image low,medium,high,xhigh,max
global.openai.gpt-6-luna 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-6-sol 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-6.1-sol 922000 128000 image low,medium,high,xhigh,max
global.openai.gpt-6.1-terra 922000 128000 image none,low,medium,high,xhigh,max
global.openai.gpt-6.2-astra 922000 128000 image low,medium,high,xhigh,max
global.openai.gpt-6.2-sol 922000 128000 image low,medium,high,xhigh,max
global.openai.gpt-6.3-astra 922000 128000 image low,medium,high,xhigh,max
global.xai.grok-4.6 500000 ? image ?
global.xai.grok-4.7 524288 ? image ?
global.zai.glm-5.3 1000000 128000 text ?
global.zai.glm-5.4 1000000 131072 image ?
google.gemma-4-26b-a4b 262144 32768 image ?
google.gemma-4-31b 262144 32768 image ?
google.gemma-4-e2b 131072 8192 image ?
meta.llama3-1-70b-instruct-v1:0 128000 4096 text -
meta.llama3-1-8b-instruct-v1:0 128000 4096 text -
meta.llama3-3-70b-instruct-v1:0 128000 4096 text -
meta.llama4-maverick-17b-instruct-v1:0 1000000 8192 image -
meta.llama4-scout-17b-instruct-v1:0 10000000 8192 image -
minimax.minimax-m2 204608 ? text ?
minimax.minimax-m2.1 196608 ? text ?
minimax.minimax-m2.5 196608 98304 text ?
mistral.devstral-2-123b 262144 8192 text -
mistral.magistral-small-2509 128000 40000 image ?
mistral.ministral-3-14b-instruct 128000 4096 image -
mistral.ministral-3-3b-instruct 256000 8192 image -
mistral.ministral-3-8b-instruct 128000 4096 image -
mistral.mistral-large-3-675b-instruct 262144 8192 image -
mistral.pixtral-large-2502-v1:0 128000 8192 image -
mistral.voxtral-mini-3b-2507 32768 4096 text -
mistral.voxtral-small-24b-2507 32768 8192 text -
moonshot.kimi-k2-thinking 262144 16000 text ?
moonshotai.kimi-k2.5 262144 16384 image ?
nvidia.nemotron-nano-12b-v2 131072 8192 image -
nvidia.nemotron-nano-3-30b 262144 8192 text ?
nvidia.nemotron-nano-9b-v2 131072 8192 text -
nvidia.nemotron-super-3-120b 262144 131072 text ?
openai.gpt-5.4 922000 128000 image none,low,medium,high,xhigh
openai.gpt-5.5 922000 128000 image none,low,medium,high,xhigh
openai.gpt-5.6-luna 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-5.6-sol 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-5.6-terra 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-6-astra 922000 128000 image low,medium,high,xhigh,max
openai.gpt-6-luna 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-6-sol 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-6.1-sol 922000 128000 image low,medium,high,xhigh,max
openai.gpt-6.1-terra 922000 128000 image none,low,medium,high,xhigh,max
openai.gpt-6.2-astra 922000 128000 image low,medium,high,xhigh,max
openai.gpt-6.2-sol 922000 128000 image low,medium,high,xhigh,max
openai.gpt-6.3-astra 922000 128000 image low,medium,high,xhigh,max
openai.gpt-oss-120b 131072 ? text ?
openai.gpt-oss-120b-1:0 131072 ? text ?
openai.gpt-oss-20b 131072 ? text ?
openai.gpt-oss-20b-1:0 131072 ? text ?
openai.gpt-oss-safeguard-120b 128000 16384 text ?
openai.gpt-oss-safeguard-20b 128000 16384 text ?
qwen.qwen3-235b-a22b-2507-v1:0 262144 131072 text -
qwen.qwen3-32b-v1:0 32768 16384 text ?
qwen.qwen3-coder-30b-a3b-v1:0 262144 131072 text -
qwen.qwen3-coder-480b-a35b-v1:0 131072 65536 text -
qwen.qwen3-coder-next 262144 65536 text -
qwen.qwen3-next-80b-a3b 262144 ? text -
qwen.qwen3-vl-235b-a22b 262144 ? image -
writer.palmyra-x4-v1:0 122880 8192 text ?
writer.palmyra-x5-v1:0 1040000 8192 text ?
xai.grok-4.3 1000000 131072 image ?
xai.grok-4.6 500000 ? image ?
zai.glm-4.7 202752 ? text ?
zai.glm-4.7-flash 202752 ? text ?
zai.glm-5 202752 ? text ?
""",
    "cerebras": """\
gpt-oss-120b 131072 40960 text low,medium,high
inkling-2-small 262144 40960 image none,minimal,low,medium,high,xhigh,max
qwen-3.8-27b 131072 40960 image none,low,medium,high
""",
    "deepseek": """\
deepseek-flash 1000000 384000 image low,high,max
deepseek-v4-pro 1000000 384000 text high,max
""",
    "fireworks": """\
accounts/fireworks/models/deepseek-v4p1-flash 1048576 384000 image none,low,high,max
accounts/fireworks/models/deepseek-v4p1-flash-1017 1048576 384000 image none,low,high,max
accounts/fireworks/models/deepseek-v4p1-flash-1214 1048576 384000 image none,low,high,max
accounts/fireworks/models/ember-1 1048576 131072 image none,low,medium,high,max
accounts/fireworks/models/glm-5p3 1048573 262144 text low,high,max
accounts/fireworks/models/glm-5p3-flash 1048573 131072 image low,high,max
accounts/fireworks/models/hy4-flash 524288 65536 image none,high
accounts/fireworks/models/inkling-2-mini 1048576 65536 image minimal,low,medium,high,xhigh,max
accounts/fireworks/models/inkling-2-small 1048576 262144 image none,minimal,low,medium,high,xhigh,max
accounts/fireworks/models/kimi-k3 1048576 ? image low,high,max
accounts/fireworks/models/kimi-k3p1-pro 1048576 ? image low,high,max
accounts/fireworks/models/minimax-m3 512000 ? image low,medium,high
accounts/fireworks/models/minimax-m3p1-flash 1048576 524288 image low,medium,high,xhigh,max
accounts/fireworks/models/minimax-m4 1048576 262144 image low,medium,high,xhigh,max
accounts/fireworks/models/muse-spark-open 1048576 131072 image low,medium,high,xhigh
accounts/fireworks/models/nemotron-3-ultra-nvfp4 262144 128000 text none,medium,high
accounts/fireworks/models/nemotron-lightning-3p5-30b-a3b 262144 ? text ?
accounts/fireworks/models/qwen3p8-2p4t-a95b 262144 131072 text none,low,medium,xhigh
accounts/fireworks/models/qwen3p8-max 262144 131072 image none,low,medium,xhigh
accounts/fireworks/models/qwen4-max 262144 ? image none,low,high,xhigh
accounts/fireworks/models/ultramarine-1-flash 1048576 131072 image low,high,max
accounts/fireworks/models/ultramarine-1-flash-us 1048576 131072 image low,high,max
accounts/fireworks/routers/deepseek-flash-latest 1000000 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-flex 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-flex-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-spot 1000000 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-ultrafast 1000000 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-us 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1017-us-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-flex 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-flex-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-ultrafast 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-us 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-1214-us-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-spot 1000000 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-us 1048576 384000 image none,low,high,max
accounts/fireworks/routers/deepseek-v4p1-flash-us-spot 1048576 384000 image none,low,high,max
accounts/fireworks/routers/ember-1-spot 1048576 131072 image none,low,medium,high,max
accounts/fireworks/routers/glm-5p3-fast 1048572 262144 text low,high,max
accounts/fireworks/routers/glm-5p3-flash-flex 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flash-flex-spot 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flash-spot 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flash-ultrafast 1048576 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flash-us 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flash-us-spot 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-5p3-flex 1048573 262144 text low,high,max
accounts/fireworks/routers/glm-5p3-flex-spot 1048573 262144 text low,high,max
accounts/fireworks/routers/glm-5p3-spot 1048573 262144 text low,high,max
accounts/fireworks/routers/glm-5p3-us 1048573 262144 text low,high,max
accounts/fireworks/routers/glm-5p3-us-spot 1048573 262144 text low,high,max
accounts/fireworks/routers/glm-fast-latest 1048572 262144 text low,high,max
accounts/fireworks/routers/glm-flash-latest 1048573 131072 image low,high,max
accounts/fireworks/routers/glm-latest 1048573 262144 text low,high,max
accounts/fireworks/routers/hy4-flash-spot 524288 65536 image none,high
accounts/fireworks/routers/inkling-2-mini-spot 1048576 65536 image minimal,low,medium,high,xhigh,max
accounts/fireworks/routers/kimi-fast-latest 1048576 ? image none,low,medium,high,max
accounts/fireworks/routers/kimi-k3-fast 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3-spot 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3-us 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3-us-spot 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3p1-pro-spot 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3p1-pro-ultrafast 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3p1-pro-us 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-k3p1-pro-us-spot 1048576 ? image low,high,max
accounts/fireworks/routers/kimi-latest 1048576 ? image none,low,medium,high,max
accounts/fireworks/routers/minimax-latest 512000 ? image low,medium,high
accounts/fireworks/routers/minimax-m3p1-flash-spot 1048576 524288 image low,medium,high,xhigh,max
accounts/fireworks/routers/muse-spark-open-spot 1048576 131072 image low,medium,high,xhigh
accounts/fireworks/routers/nemotron-3-ultra-nvfp4-spot 262144 128000 text none,medium,high
accounts/fireworks/routers/nemotron-lightning-3p5-30b-a3b-spot 262144 ? text ?
accounts/fireworks/routers/qwen-max-latest 262144 131072 image none,low,medium,xhigh
accounts/fireworks/routers/qwen4-max-spot 262144 ? image none,low,high,xhigh
""",
    "gemini": """\
deep-research-max-preview-04-2026 1048576 65536 image ?
deep-research-preview-04-2026 1048576 65536 image ?
gemini-2.5-flash 1048576 65536 image ?
gemini-2.5-flash-lite 1048576 65536 image ?
gemini-2.5-pro 1048576 65536 image ?
gemini-3-flash-preview 1048576 65536 image minimal,low,medium,high
gemini-3.1-flash-lite 1048576 65536 image minimal,low,medium,high
gemini-3.1-pro-preview 1048576 65536 image low,medium,high
gemini-3.1-pro-preview-customtools 1048576 65536 image low,medium,high
gemini-3.5-flash 1048576 65536 image minimal,low,medium,high
gemini-3.5-flash-lite 1048576 65536 image minimal,low,medium,high
gemini-3.6-flash 1048576 65536 image minimal,low,medium,high
gemini-3.7-flash 1048576 65536 image low,medium,high
gemini-3.8-flash 1048576 65536 image low,medium,high
gemini-4-argon 1048576 32768 image low,medium,high
gemini-4-carbon 1048576 32768 image low,medium,high
gemini-4-hydrogen 1048576 65536 image low,medium,high,xhigh
gemini-4-neon 1048576 65536 image low,medium,high,xhigh
gemini-flash-latest 1048576 65536 image low,medium,high
gemini-flash-lite-latest 1048576 65536 image minimal,low,medium,high
gemini-helium 1048576 65536 image minimal,low,medium,high,xhigh
gemini-pro-latest 1048576 65536 image low,medium,high
gemini-robotics-er-2-preview 131072 65536 image minimal,low,medium,high
gemma-4-26b-a4b-it 262144 32768 image minimal,high
gemma-4-31b-it 262144 32768 image minimal,high
""",
    "groq": """\
openai/gpt-oss-120b 131072 65536 text low,medium,high
openai/gpt-oss-20b 131072 65536 text low,medium,high
openai/gpt-oss-safeguard-20b 131072 65536 text low,medium,high
qwen/qwen3.8-27b 131072 16384 image none,low,medium,high
""",
    "huggingface": """\
Amazon-FMR/Ergo 1048576 131072 text low,medium,high,xhigh,max
CohereLabs/c4ai-command-a-03-2025 256000 8192 text -
CohereLabs/c4ai-command-r-08-2024 128000 4000 text -
CohereLabs/c4ai-command-r-plus-08-2024 128000 4000 text -
CohereLabs/c4ai-command-r7b-12-2024 128000 4000 text -
CohereLabs/command-a-plus-05-2026-bf16 192000 64000 image ?
LiquidAI/LFM2.5-24B-A2B 128000 ? text ?
LiquidAI/LFM3-1.7B 262144 8192 text ?
MiniMaxAI/MiniMax-M2.5 65536 ? text ?
MiniMaxAI/MiniMax-M2.7 196608 ? text ?
MiniMaxAI/MiniMax-M3 1048576 524288 image ?
MiniMaxAI/MiniMax-M3.1-Flash 1048576 524288 image low,medium,high,xhigh,max
PrimeIntellect/INTELLECT-4 1048576 131072 text low,high,max
Qwen/Qwen2.5-72B-Instruct 32768 8192 text -
Qwen/Qwen3-14B 40960 ? text ?
Qwen/Qwen3-235B-A22B-Instruct-2507 262144 16384 text -
Qwen/Qwen3-30B-A3B 40960 16384 text ?
Qwen/Qwen3-30B-A3B-Instruct-2507 262144 16384 text -
Qwen/Qwen3-32B 40960 16384 text ?
Qwen/Qwen3-Coder-30B-A3B-Instruct 262144 65536 text -
Qwen/Qwen3-Coder-480B-A35B-Instruct 262144 65536 text -
Qwen/Qwen3-Coder-Next 262144 65536 text -
Qwen/Qwen3-Next-80B-A3B-Instruct 262144 32768 text -
Qwen/Qwen3-VL-235B-A22B-Instruct 262144 32768 image -
Qwen/Qwen3-VL-30B-A3B-Instruct 262144 32768 image -
Qwen/Qwen3-VL-8B-Instruct 262144 32768 image -
Qwen/Qwen3.5-27B 262144 65536 image ?
Qwen/Qwen3.5-35B-A3B 262144 65536 image ?
Qwen/Qwen3.5-397B-A17B 262144 32768 image none,low,medium,high
Qwen/Qwen3.5-9B 262144 65536 image ?
Qwen/Qwen3.6-27B 262144 65536 image ?
Qwen/Qwen3.6-35B-A3B 262144 65536 image ?
Qwen/Qwen3.8-2.4T-A95B 1000000 131072 text low,medium,xhigh
Qwen/Qwen3.8-27B 1000000 131072 image none,low,medium,xhigh
Qwen/Qwen4-35B-A3B 1048576 262144 image none,low,high,xhigh
RadixArk/DaisyRose-27B 262144 ? image none,low,medium,xhigh
RekaAI/reka-edge-2603 16384 ? image -
XiaomiMiMo/MiMo-V2.6-Flash-MOPD 1048576 131072 text none,low,medium,high,xhigh
XiaomiMiMo/MiMo-V2.6-Flash-RL 1048576 131072 image none,low,medium,high,xhigh
XiaomiMiMo/MiMo-V2.6-Pro-RL 1048576 131072 image none,low,medium,high,xhigh
deepseek-ai/DeepSeek-V3 163840 8192 text -
deepseek-ai/DeepSeek-V3.1 163840 8192 text ?
deepseek-ai/DeepSeek-V3.2 163840 65536 text ?
deepseek-ai/DeepSeek-V4-Flash 1048576 384000 text none,high,xhigh
deepseek-ai/DeepSeek-V4-Flash-0731 1048576 384000 text none,low,high,max
deepseek-ai/DeepSeek-V4-Flash-Vision-Exp 1048576 384000 image none,low,high,max
deepseek-ai/DeepSeek-V4-Pro 1048576 393216 text none,high,xhigh
deepseek-ai/DeepSeek-V4-Pro-0813 1048576 384000 text none,low,high,max
deepseek-ai/DeepSeek-V4.1-Flash 1048576 384000 image none,low,high,max
deepseek-ai/DeepSeek-V4.1-Flash-1017 1048576 384000 image none,low,high,max
deepseek-ai/DeepSeek-V4.1-Flash-1214 1048576 384000 image none,low,high,max
google/gemma-3-12b-it 131072 ? image -
google/gemma-3-27b-it 131072 ? image -
google/gemma-4-26B-A4B-it 262144 32768 image ?
google/gemma-4-31B-it 262144 32768 image ?
ibm-granite/granite-4.2-8b 131072 ? text none,low,high
inclusionAI/LingSante-3.1-air-VL 131072 32768 image ?
meta-llama/Llama-3.1-70B-Instruct 131072 4096 text -
meta-llama/Llama-3.1-8B-Instruct 131072 4096 text -
meta-llama/Llama-3.3-70B-Instruct 131072 ? text -
meta-llama/Llama-4-Maverick-17B-128E-Instruct 524288 16384 image -
meta-models/Muse-Glimmer-1.5-30B 1048576 ? image low,medium,high,xhigh
meta-models/Muse-Glimmer-30B 131072 ? image low,medium,high,xhigh
meta-models/Muse-Spark-Open-816B-A42B 1048576 131072 image low,medium,high,xhigh
mistralai/Mistral-Large-4-1T-A52B 1048576 262144 image low,medium,high
mistralai/NemoChonk-Flash-422B-A24B-Preview 1048576 262144 image low,high,max
mistralai/NemoChonk-Nano-95B-A7B-Preview 1048576 262144 image low,high,max
moonshotai/Kimi-K2.5 262144 ? image ?
moonshotai/Kimi-K2.6 262144 ? image ?
moonshotai/Kimi-K2.7-Code 262144 ? image ?
moonshotai/Kimi-K3 1048576 ? image low,high,max
moonshotai/Kimi-K3.1-Pro 1048576 ? image low,high,max
nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16 262144 ? text ?
nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-FP8 262144 ? text none,low,medium
nvidia/NVIDIA-Nemotron-3-Ultra-550B-A55B-BF16 262144 128000 text none,medium,high
nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-BF16 262144 ? text ?
nvidia/NVIDIA-Nemotron-3.5-Super-VL-120B-A12B-BF16 1048576 8192 image ?
openai/gpt-oss-120b 131072 ? text low,medium,high
openai/gpt-oss-20b 131072 ? text low,medium,high
openai/gpt-oss-safeguard-20b 131072 ? text low,medium,high
reflection/Beam-1.0-501B-A23B 1048576 131072 text low,medium,high,xhigh,max
tencent/Hy4 1048576 65536 image none,high
tencent/Hy4-flash 1048576 65536 image none,high
thinkingmachines/Inkling 1048576 ? image none,minimal,low,medium,high,max
thinkingmachines/Inkling-2-Mini 1048576 65536 image none,minimal,low,medium,high,max
thinkingmachines/Inkling-2-Small 1048576 262144 image minimal,low,medium,high,max
thinkingmachines/Inkling-Small 524288 ? image none,minimal,low,medium,high,max
zai-org/GLM-4.6 202752 ? text ?
zai-org/GLM-4.7 202752 ? text ?
zai-org/GLM-4.7-Flash 131072 ? text ?
zai-org/GLM-5 202752 ? text ?
zai-org/GLM-5.2 1048576 131072 text none,high,xhigh
zai-org/GLM-5.3 1048576 131072 text low,high,max
zai-org/GLM-5.3-Flash 1048576 131072 image low,high,max
""",
    "kimi-code": """\
k3 1048576 ? image low,high,max
k3-256k 262144 ? image low,high,max
k3.1-pro 1048576 ? image low,high,max
k3.1-pro-highspeed 1048576 ? image low,high,max
kimi-for-coding 1048576 32768 image low,high,max
kimi-for-coding-highspeed 262144 32768 image -
""",
    "minimax": """\
DeepSeek-Flash 1000000 393216 image low,high,max
MiniMax-M2.7 204800 ? text ?
MiniMax-M2.7-highspeed 204800 ? text ?
MiniMax-M3 1000000 ? image ?
MiniMax-M3.1-Flash 1000000 ? image low,medium,high,xhigh,max
MiniMax-M4 1000000 262144 image low,medium,high,xhigh,max
MiniMax-M4-Highspeed 1000000 262144 image low,medium,high,xhigh,max
""",
    "mistral": """\
codestral-2508 256000 8192 text -
codestral-latest 256000 4096 text -
deepseek-v4-1-flash-1017 1048576 128000 image none,low,high,max
magistral-medium-latest 262144 ? image none,high
ministral-14b-2512 262144 ? image -
ministral-14b-latest 262144 ? image -
ministral-3b-2512 131072 ? image -
ministral-3b-latest 131072 ? image -
ministral-8b-2512 262144 ? image -
ministral-8b-latest 262144 ? image -
mistral-5-flash 1048576 256000 image low,high,max
mistral-5-nano 1048576 256000 image low,high,max
mistral-large-2512 262144 ? image -
mistral-large-4 1048576 262144 image low,medium,high
mistral-large-latest 1048576 262144 image low,medium,high
mistral-medium-2604 262144 ? image none,high
mistral-medium-latest 262144 ? image none,high
mistral-small-2603 262144 ? image none,high
mistral-small-latest 262144 ? image none,high
voxtral-small-2507 32768 ? text -
voxtral-small-latest 32768 ? text -
zai-glm-5-3 1048576 131072 text low,high,max
zai-glm-5-3-flash 1048576 131072 image low,high,max
zai-glm-5-4 1048576 128000 image low,high,max
""",
    "moonshot": """\
kimi-k2.6 262144 ? image ?
kimi-k2.7-code 262144 ? image -
kimi-k2.7-code-highspeed 262144 ? image -
kimi-k3 1048576 ? image low,high,max
kimi-k3.1-pro 1048576 ? image low,high,max
kimi-k3.1-pro-highspeed 1048576 ? image low,high,max
""",
    "nvidia": """\
minimaxai/minimax-m3.1-flash 262144 ? image ?
moonshotai/kimi-k3.1-pro 1048576 65536 image ?
nvidia/nemotron-3-nano-omni-30b-a3b-reasoning 256000 65536 image ?
nvidia/nemotron-3-ultra-550b-a55b 1000000 65536 text ?
nvidia/nemotron-3.5-bolt-e4b 65536 ? text ?
nvidia/nemotron-3.5-lightning-30b-a3b 1048576 ? text ?
nvidia/nemotron-3.5-super-vl-120b-a12b 1048576 131072 image ?
poolside/laguna-xs-2.1 262144 16384 text ?
qwen/qwen4-35b-a3b 1048576 ? image ?
stepfun-ai/step-5-preview 1048576 ? image ?
thinkingmachines/inkling-2-mini 1048576 65536 text ?
thinkingmachines/inkling-2-small 1048576 131072 image ?
z-ai/glm-5.3-flash 1000000 131072 image ?
""",
    "openai": """\
chat-latest 400000 128000 image ?
gpt-4.1 1047576 32768 image -
gpt-4.1-mini 1047576 32768 image -
gpt-4o 128000 16384 image -
gpt-4o-2024-08-06 128000 16384 image -
gpt-4o-2024-11-20 128000 16384 image -
gpt-4o-mini 128000 16384 image -
gpt-5.1 272000 128000 image none,low,medium,high
gpt-5.2 272000 128000 image none,low,medium,high,xhigh
gpt-5.2-pro 272000 128000 image medium,high,xhigh
gpt-5.3-codex 272000 128000 image none,low,medium,high,xhigh
gpt-5.4 272000 128000 image none,low,medium,high,xhigh
gpt-5.4-mini 272000 128000 image none,low,medium,high,xhigh
gpt-5.4-nano 272000 128000 image none,low,medium,high,xhigh
gpt-5.4-pro 922000 128000 image medium,high,xhigh
gpt-5.5 272000 128000 image none,low,medium,high,xhigh
gpt-5.5-pro 922000 128000 image medium,high,xhigh
gpt-5.6-cyber 272000 128000 image low,medium,high,xhigh,max
gpt-5.6-luna 272000 128000 image none,low,medium,high,xhigh,max
gpt-5.6-sol 272000 128000 image none,low,medium,high,xhigh,max
gpt-5.6-terra 272000 128000 image none,low,medium,high,xhigh,max
gpt-6-astra 272000 128000 image low,medium,high,xhigh,max
gpt-6-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6-cyber 922000 128000 image low,medium,high,xhigh,max
gpt-6-luna 272000 128000 image none,low,medium,high,xhigh,max
gpt-6-luna-healthcare 922000 128000 image none,low,medium,high,xhigh,max
gpt-6-sol 272000 128000 image none,low,medium,high,xhigh,max
gpt-6.1-sol 272000 128000 image low,medium,high,xhigh,max
gpt-6.1-sol-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.1-terra 272000 128000 image none,low,medium,high,xhigh,max
gpt-6.1-terra-healthcare 922000 128000 image none,low,medium,high,xhigh,max
gpt-6.2-astra 272000 128000 image low,medium,high,xhigh,max
gpt-6.2-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.2-sol 272000 128000 image low,medium,high,xhigh,max
gpt-6.2-sol-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-6.3-astra 272000 128000 image low,medium,high,xhigh,max
gpt-6.3-astra-healthcare 922000 128000 image low,medium,high,xhigh,max
gpt-daybreak-blue-latest 922000 128000 image none,low,medium,high,xhigh,max
gpt-daybreak-red-latest 272000 128000 image none,low,medium,high,xhigh,max
""",
    "qwen": """\
deepseek-v4-flash-0731 1000000 384000 text low,high,max
deepseek-v4-pro 1000000 384000 text high,max
deepseek-v4-pro-0813 1000000 384000 text low,high,max
deepseek-v4.1-flash 1000000 384000 image low,high,max
deepseek-v4.1-flash-1017 1000000 384000 image low,high,max
deepseek-v4.1-flash-1214 1000000 384000 image low,high,max
glm-5.1 202752 ? text high,max
glm-5.2 1000000 131072 text high,max
glm-5.3 1000000 131072 text low,high,max
glm-5.4 1048576 131072 image low,high,max
kimi-k2.6 262144 ? image ?
kimi-k2.7-code 262144 16384 image ?
kimi-k3.1-pro 1048576 ? image low,medium,high,max
qwen3.6-flash 1000000 65536 image ?
qwen3.6-plus 1000000 65536 image ?
qwen3.7-max 1000000 131072 text ?
qwen3.7-plus 1000000 65536 image ?
qwen3.8-flash 1000000 131072 image low,medium,xhigh
qwen3.8-max 1000000 131072 image low,medium,xhigh
qwen4-max 1000000 262144 image none,low,high,xhigh
""",
    "together": """\
MiniMaxAI/MiniMax-M3.1-Flash 1048576 524288 image none,high
Qwen/Qwen3.5-9B 262144 65536 image none,high
deepseek-ai/DeepSeek-V4.1-Flash 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1017 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1017-fast 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1017-spot 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1214 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1214-fast 1048576 384000 image none,high
deepseek-ai/DeepSeek-V4.1-Flash-1214-spot 1048576 384000 image none,high
elorian-labs/glimpse-1.0 262144 ? image none,high
meta-models/Muse-Glimmer-30B 131072 ? image none,high
meta-models/Muse-Spark-Open-816B-A42B 1048576 131072 image none,high
moonshotai/Kimi-K3 1048576 ? image none,high
moonshotai/Kimi-K3.1-Pro 1048576 ? image none,high
nvidia/NVIDIA-Nemotron-3.5-Super-VL 262144 ? image none,high
ricursive-ai/Ripple-65B-Preview 131072 ? text none,high
stepfun-ai/Step-5 1048576 65536 image none,high
tencent/Hy4 1048576 65536 image none,high
thinkingmachines/Inkling-2-Small 1048576 262144 image none,high
zai-org/GLM-5.2 1048575 164000 text none,high
zai-org/GLM-5.3 1048575 262144 text none,high
zai-org/GLM-5.3-Flash 1048575 400000 image none,high
""",
    "xai": """\
grok-4.3 1000000 30000 image none,low,medium,high,xhigh
grok-4.5 500000 ? image low,medium,high,xhigh
grok-4.6 500000 ? image low,medium,high,xhigh
grok-4.7 500000 ? image low,medium,high,xhigh
""",
    "zai": """\
glm-5.3 1000000 131072 text low,high,max
glm-5.3-flash 1000000 131072 image low,high,max
glm-5.4 1000000 131072 image low,high,max
""",
}

# The windows of models by their bare names, for a service whose lines lack one.
WINDOWS = """\
codestral 128000
codestral-2508 256000
deepseek-chat 128000
deepseek-chat-v3-0324 163840
deepseek-chat-v3.1 163840
deepseek-r1 128000
deepseek-r1-0528 163840
deepseek-v3.1 163840
deepseek-v3.1-terminus 163840
deepseek-v3.2 128000
deepseek-v3.2-exp 163840
deepseek-v3.2-thinking 128000
deepseek-v4-flash 1000000
deepseek-v4-flash-0731 1000000
deepseek-v4-flash-vision-exp 1048576
deepseek-v4-pro 1048576
deepseek-v4-pro-0813 1048576
deepseek-v4.1-flash 1048576
deepseek-v4.1-flash-1017 1048576
deepseek-v4.1-flash-1017-fast 1048576
deepseek-v4.1-flash-1017-ultrafast 1048576
deepseek-v4.1-flash-1214 1048576
deepseek-v4.1-flash-1214-fast 1048576
deepseek-v4.1-flash-1214-ultrafast 1048576
deepseek-v4.1-flash-fast 1048576
gemini-2.5-flash 1000000
gemini-2.5-flash-lite 1048576
gemini-2.5-flash-lite-batch 1048576
gemini-2.5-pro 1048576
gemini-2.5-pro-preview 1048576
gemini-3-flash 1000000
gemini-3-flash-batch 1000000
gemini-3-flash-preview 1048576
gemini-3-pro-image 65536
gemini-3.1-flash-lite 1000000
gemini-3.1-flash-lite-batch 1000000
gemini-3.1-flash-lite-preview 1048576
gemini-3.1-pro-preview 1000000
gemini-3.1-pro-preview-batch 1000000
gemini-3.1-pro-preview-customtools 1048576
gemini-3.5-flash 1000000
gemini-3.5-flash-lite 1000000
gemini-3.5-flash-lite-batch 1000000
gemini-3.6-flash 1000000
gemini-3.6-flash-batch 1000000
gemini-3.7-flash 1000000
gemini-3.8-flash 1000000
gemini-4-argon 1000000
gemini-4-carbon 1000000
gemini-4-hydrogen 1000000
gemini-4-neon 1000000
gemini-4-neon-fast 1000000
gemini-helium 1048576
gemini-nano-banana-2.1 65536
gemini-nano-banana-3 131072
gemma-3-12b-it 131072
gemma-3-27b-it 131072
gemma-4-26b-a4b-it 262144
gemma-4-31b-it 256000
glm-4.5 128000
glm-4.5-air 128000
glm-4.5v 66000
glm-4.6 200000
glm-4.6v 131072
glm-4.7 200000
glm-4.7-flash 131072
glm-4.7-flashx 200000
glm-5 198000
glm-5-turbo 202800
glm-5.1 200000
glm-5.2 1000000
glm-5.2-fast 1000000
glm-5.3 1000000
glm-5.3-fast 1048576
glm-5.3-flash 1000000
glm-5.3-flashx 1000000
glm-5.3-flashx-legal 1000000
glm-5.3-prime 1000000
glm-5.4 1048576
glm-5v-turbo 200000
grok-4.20 2000000
grok-4.3 1000000
grok-4.5 500000
grok-4.6 500000
grok-4.7 500000
kimi-k2.5 256000
kimi-k2.6 262000
kimi-k2.7-code 256000
kimi-k2.7-code-highspeed 262144
kimi-k3 1000000
kimi-k3-fast 1000000
kimi-k3.1-pro 1000000
kimi-k3.1-pro-highspeed 1048576
minimax-m2.1 204800
minimax-m2.5 65536
minimax-m2.7 196608
minimax-m3 524288
minimax-m3.1-flash 1000000
minimax-m4 1000000
ministral-14b 262144
ministral-14b-2512 262144
ministral-3b 131072
ministral-3b-2512 131072
ministral-8b 262144
ministral-8b-2512 262144
mistral-5-flash 1048576
mistral-5-nano 1048576
mistral-large-2512 262144
mistral-large-3 262144
mistral-large-4 1048576
mistral-large-4-0 1048576
mistral-medium-3-5 262144
mistral-medium-3.5 262144
mistral-nemo 131072
mistral-small 262144
mistral-small-2603 262144
mistral-small-3.1-24b-instruct 128000
mistral-small-3.2-24b-instruct 128000
nemotron-3-nano-30b-a3b 262144
nemotron-3-super-120b-a12b 256000
nemotron-3-ultra-550b-a55b 262144
nemotron-3.5-lightning 262144
nemotron-3.5-lightning-free 1000000
nemotron-3.5-super-vl 1048576
nemotron-nano-12b-v2-vl 131072
nemotron-nano-9b-v2 131072
qwen-2.5-72b-instruct 32768
qwen-3-14b 40960
qwen-3-30b 40960
qwen-3-32b 128000
qwen-plus 1000000
qwen3-14b 40960
qwen3-235b-a22b-2507 262144
qwen3-30b-a3b 40960
qwen3-30b-a3b-instruct-2507 262144
qwen3-32b 40960
qwen3-coder 262144
qwen3-coder-30b-a3b 262144
qwen3-coder-30b-a3b-instruct 262144
qwen3-coder-flash 1000000
qwen3-coder-next 256000
qwen3-next-80b-a3b-instruct 262144
qwen3-vl-235b-a22b-instruct 262144
qwen3-vl-30b-a3b-instruct 262144
qwen3-vl-8b-instruct 262144
qwen3-vl-instruct 262144
qwen3.5-122b-a10b 262144
qwen3.5-27b 262144
qwen3.5-35b-a3b 262144
qwen3.5-397b-a17b 262144
qwen3.5-9b 262144
qwen3.5-flash 1000000
qwen3.5-flash-02-23 1000000
qwen3.5-plus 1000000
qwen3.5-plus-02-15 1000000
qwen3.5-plus-20260420 1000000
qwen3.6-27b 256000
qwen3.6-35b-a3b 262144
qwen3.6-flash 1000000
qwen3.6-plus 1000000
qwen3.7-flash 991000
qwen3.7-max 991000
qwen3.7-plus 1000000
qwen3.8-2.4t-a95b 262144
qwen3.8-27b 262144
qwen3.8-flash 991000
qwen3.8-max 1000000
qwen3.8-max-0902 991000
qwen3.8-max-prime 1000000
qwen3.8-omni-flash 1000000
qwen4-35b-a3b 500000
qwen4-max 1000000
voxtral-small-24b-2507 32768
"""
