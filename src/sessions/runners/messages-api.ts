import type { Runner } from "./runner";

export type Endpoint = { baseUrl?: string; auth: "key" | "bearer" };

export const messagesApi = {
  settings: ({ z, oneOf }) => ({
    baseUrl: z.url().optional(),
    auth: oneOf("key", "bearer").default("key"),
  }),
  keyVariable: ({ auth }) => (auth === "bearer" ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY"),
  variables: ({ baseUrl }): Record<string, string> =>
    baseUrl ? { ANTHROPIC_BASE_URL: baseUrl } : {},
} satisfies Partial<Runner<Endpoint>>;
