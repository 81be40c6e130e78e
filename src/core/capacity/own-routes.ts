// The routes that a project has taken from an evaluation, in place of the machine's.
import * as z from "zod/mini";
import { sizes } from "./sizing";

/** `was` is the route of the settings that it replaces. Models go by their names. */
export const ownRouteSchema = z.object({
  size: z.enum(sizes),
  models: z.array(z.string()),
  was: z.array(z.string()),
  because: z.string(),
});
export type OwnRoute = z.infer<typeof ownRouteSchema>;

type Routing<Model> = { models: Model[]; routing: Record<string, Model[]> };

/** A later edit of that route in the settings wins, as does the removal of one of its models. */
export function routeFor<Model extends { name: string }>(
  { models, routing }: Routing<Model>,
  ownRoutes: readonly OwnRoute[] | null,
  route: string,
): { models: Model[]; because?: string } {
  const usual = routing[route] ?? [];
  const names = usual.map(({ name }) => name).join();
  const own = ownRoutes?.find(({ size, was }) => size === route && was.join() === names);
  const found = own?.models.flatMap((name) => models.filter((model) => model.name === name));
  return own && found?.length === own.models.length
    ? { models: found, because: own.because }
    : { models: usual };
}
