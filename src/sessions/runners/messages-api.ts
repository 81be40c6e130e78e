import type { Runner } from "./runner";

export type Endpoint = { baseUrl?: string; auth: "key" | "bearer" };

export const messagesApi = {
  settings: ({ z, oneOf }) => ({
    baseUrl: z.url().optional().describe("The endpoint. For the Messages API, leave out `/v1`."),
    auth: oneOf("key", "bearer")
      .default("key")
      .describe("`bearer` gives the key as `ANTHROPIC_AUTH_TOKEN`, which many endpoints need."),
  }),
  keyVariable: ({ auth }) => (auth === "bearer" ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY"),
  variables: ({ baseUrl }): Record<string, string> =>
    baseUrl ? { ANTHROPIC_BASE_URL: baseUrl } : {},
} satisfies Partial<Runner<Endpoint>>;
