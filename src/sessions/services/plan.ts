// Which services a session gets, and where they keep their data.
import type { Obstacle } from "../../core/refusal";
import { type Service, variablesAt } from "../../core/services/service";
import { serviceDataOf } from "../../system/beside-worktree";
import type { Host } from "../access/host";
import type { RunnerChannel } from "../runners/table";
import { sessionPath, variablesForAgent } from "../session-environment";
import { serviceProgram } from "./programs";

export type PlannedService = Service & { program?: string; missing?: Obstacle };

export type ServicePlan = {
  services: PlannedService[];
  /** Without one, the data is in the session's temporary folder. */
  dataFolder?: string;
  /** Each service then has its configured port, and ends with the command that it was started for. */
  hasOwnLoopback: boolean;
  /** A builder goes on without a service that fails, since it may be the one to mend it. */
  isRequired: boolean;
  /** These get their variables, and are not started. */
  skipped?: string[];
};

function hasOwnLoopback({ settings }: Pick<Host, "settings">): boolean {
  return process.platform === "linux" && settings.sandbox.mode !== "off";
}

function planFor(host: Host, services: Service[], isRequired: boolean): ServicePlan | undefined {
  if (services.length === 0) return undefined;
  const path = sessionPath(host);
  const planned = services.map((service): PlannedService => {
    const found = service.use && serviceProgram(service, path);
    if (!found) return service;
    return {
      ...service,
      ...("file" in found ? { program: found.file } : { missing: found.missing }),
    };
  });
  return { services: planned, hasOwnLoopback: hasOwnLoopback(host), isRequired };
}

/** The checks of one run share their data, so one of them may migrate it for the next. */
export function servicesForCheck(host: Host, worktree: string): ServicePlan | undefined {
  const plan = planFor(host, host.config.services ?? [], true);
  return plan && { ...plan, dataFolder: serviceDataOf(worktree) };
}

/** Set-up may hold secrets, and nothing is installed yet, so none of the project's commands run. */
export function servicesForSetup(host: Host): ServicePlan | undefined {
  const services = (host.config.services ?? []).map((one) => ({ ...one, prepare: undefined }));
  const plan = planFor(host, services, false);
  return plan && { ...plan, skipped: services.flatMap(({ name, use }) => (use ? [] : name)) };
}

export function servicesForBuilder(host: Host, channel: RunnerChannel): ServicePlan | undefined {
  const services = (host.config.services ?? []).map((service) => ({
    ...service,
    env: variablesForAgent(service.env, channel),
  }));
  return planFor(host, services, false);
}

export function servicesForApp(host: Host): ServicePlan | undefined {
  return planFor(host, host.config.services ?? [], true);
}

/** What a copied `.env` may say of the services' variables. Null where the port is not yet known. */
export function variablesForCopies(
  host: Pick<Host, "config" | "settings">,
): Record<string, string | null> {
  const entries = (host.config.services ?? []).flatMap((service) =>
    Object.entries(variablesAt(service, service.port)).map(([name, value]) => {
      const isKnown = hasOwnLoopback(host) || value === service.env[name];
      return [name, isKnown ? value : null] as const;
    }),
  );
  return Object.fromEntries(entries);
}
