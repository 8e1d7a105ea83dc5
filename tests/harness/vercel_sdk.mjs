// Runs a tool loop with the Vercel AI SDK's Responses provider. Takes its settings as one JSON argument, and prints
// what the SDK made of the answers.
import { createRequire } from "node:module";

const require = createRequire(new URL("../../tools/clis/", import.meta.url));
const { generateText, stepCountIs, streamText, tool } = require("ai");
const { createOpenAI } = require("@ai-sdk/openai");
const { z } = require("zod");

const { baseURL, apiKey, model, streams, options, headers } = JSON.parse(process.argv[2]);
globalThis.AI_SDK_LOG_WARNINGS = false;

const errors = [];
const request = {
  model: createOpenAI({ baseURL, apiKey, headers }).responses(model),
  system: "Be brief.",
  prompt: "What is the weather in Oslo?",
  tools: {
    get_weather: tool({
      description: "Look up the weather.",
      inputSchema: z.object({ city: z.string() }),
      execute: async ({ city }) => ({ city, degrees: 9 }),
    }),
  },
  stopWhen: stepCountIs(4),
  providerOptions: { openai: options },
  onError: ({ error }) => errors.push(error),
};

let steps = [];
try {
  steps = await (streams ? streamText(request) : await generateText(request)).steps;
} catch (error) {
  errors.push(error);
}
console.log(
  JSON.stringify({
    steps: steps.map((step) => ({ text: step.text, reasoning: step.reasoningText, finish: step.finishReason })),
    errors: errors.map((error) => error.message ?? JSON.stringify(error)),
  }),
);
