// Turns what stopped a rehearsal into a question, each answer of which is a button.
import { configFile } from "../config/project-config";
import { accessWords, type Denial } from "../core/decisions/access";
import { BUILT_IN } from "../core/services/built-in";
import type { BuiltInName } from "../core/services/service";
import { wantedServices } from "../core/services/wanted";
import { listed } from "../core/text";
import { type CheckFailure, failureOutput, subjectOf } from "../core/verdicts/checks";
import { checkoutDifferences } from "../engine/worktrees/checkout-differences";
import type { ProjectContext } from "../engine/state/project-context";
import { grantDenied, isRefused } from "../engine/worktrees/denials";
import { missingPrograms } from "../sessions/missing-programs";
import { serviceProgram } from "../sessions/services/programs";
import { isTest } from "./choose-checks";
import { addCopy, addService, addVariables, removeKey, replaceCheck } from "./config-edits";
import type { SetupProposal } from "./proposal";
import { shareableVariables, type Variables } from "./variables";

export type SetupAnswer = {
  label: string;
  consequence: string;
  /** `init --yes` may choose it. */
  isAutomatic: boolean;
  apply(): void;
};

/** `detail` is what the command printed. */
export type SetupQuestion = { because: string; detail: string; answers: SetupAnswer[] };

export type Stop = { failure: CheckFailure; denials: Denial[] };

const MAX_OFFERED = 3;

const TRY_AGAIN: SetupAnswer = {
  label: "Try again",
  consequence: "Choose it once you have installed or committed what is missing.",
  isAutomatic: false,
  apply: () => undefined,
};

function allow(context: ProjectContext, { failure }: Stop, denial: Denial): SetupAnswer {
  return {
    label: `Allow it to ${accessWords(denial)}`,
    consequence:
      denial.grant === "setupSecrets"
        ? "This project's set-up gets it. Agents and checks do not."
        : "This project's agents, set-up and checks may then do so.",
    isAutomatic:
      denial.grant === "hosts" &&
      failure.check === null &&
      !isRefused(context.store, context.project.id, denial),
    apply: () => grantDenied(context, context.project, denial),
  };
}

function copy({ project }: ProjectContext, path: string): SetupAnswer {
  return {
    label: `Copy ${path} into each worktree`,
    consequence: "Agents can then read it.",
    isAutomatic: false,
    apply: () => addCopy(configFile(project.root), path.replace(/\/$/, "")),
  };
}

function serve({ project, found, isSetUp }: SetupProposal, use: BuiltInName): SetupAnswer {
  const { prepare } = found.possibleServices[use];
  return {
    label: `Give it ${BUILT_IN[use].title} of its own`,
    consequence: `Each builder and each run of the checks gets a fresh one${prepare ? `, prepared by ${prepare}` : ""}.`,
    isAutomatic: !isSetUp,
    apply: () => addService(configFile(project.root), use, found.possibleServices[use]),
  };
}

/** The question for a service that failed before the command ran, if one did. */
function aboutService(
  { config }: ProjectContext,
  { configFile: file, isSetUp }: SetupProposal,
  { tail }: CheckFailure,
): Omit<SetupQuestion, "detail"> | undefined {
  const service = config.services.find(({ name }) => tail.includes(`he service "${name}" `));
  if (!service) return undefined;
  const { name, prepare } = service;
  const isPrepare = prepare !== undefined && tail.includes(`Preparing the service "${name}"`);
  const leftOut = isPrepare
    ? { command: prepare, because: `it failed to prepare ${name}` }
    : { command: name, because: "the service did not start" };
  const answer = {
    label: isPrepare ? `Do not prepare ${name}` : `Leave out the service "${name}"`,
    consequence: "The checks then run without that.",
    isAutomatic: !isSetUp,
    apply: () => removeKey(file, ["services", name, ...(isPrepare ? ["prepare"] : [])], leftOut),
  };
  const because = `The service "${name}" ${isPrepare ? "could not be prepared" : "did not start"}.`;
  return { because, answers: [answer, TRY_AGAIN] };
}

function setVariables(
  { project }: ProjectContext,
  variables: Variables,
  whose: "CI" | "your shell",
): SetupAnswer {
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return {
    label: `Set ${listed(Object.keys(variables), MAX_OFFERED)} as ${whose} does`,
    consequence: `The config then holds ${settings.join(", ")}, for agents, set-up and checks.`,
    isAutomatic: false,
    apply: () => addVariables(configFile(project.root), variables),
  };
}

function setAsInCi(
  context: ProjectContext,
  { check }: CheckFailure,
  { found, isSetUp }: SetupProposal,
): SetupAnswer[] {
  const { env } = context.config;
  const unset = Object.entries(found.testVariables).filter(([name]) => !(name in env));
  if (unset.length === 0 || !isTest({ name: check ?? "" })) return [];
  return [{ ...setVariables(context, Object.fromEntries(unset), "CI"), isAutomatic: !isSetUp }];
}

/** Only a check that was just proposed is changed unasked, and the main tests are never left out so. */
function doWithout(
  { project, config }: ProjectContext,
  { check: name, command }: CheckFailure,
  { found, isSetUp }: SetupProposal,
  because: string,
): { runUsual?: SetupAnswer; leaveOut?: SetupAnswer } {
  if (name === null) return {};
  const { usual, isMainTest = true } = found.checks.find((one) => one.command === command) ?? {};
  const file = configFile(project.root);
  const old = { command, because };
  const consequence = `Changes then land without passing ${command}.`;
  if (usual !== undefined && usual !== command) {
    const apply = (): void => replaceCheck(file, name, old, usual);
    return {
      runUsual: { label: `Run ${usual} instead`, consequence, isAutomatic: !isSetUp, apply },
    };
  }
  if (Object.keys(config.checks).length === 1) return {};
  const label = `Leave out the check "${name}"`;
  const apply = (): void => removeKey(file, ["checks", name], old);
  return { leaveOut: { label, consequence, isAutomatic: !isSetUp && !isMainTest, apply } };
}

/** A shell or make names a program that it cannot find, even where a script called it. */
function programsNotFound(context: ProjectContext, { command, tail }: CheckFailure): string[] {
  const patterns = [
    /: ([\w.+-]+): (?:command )?not found\s*$/gm,
    /^make\S*: ([\w.+-]+): No such/gm,
  ];
  const programs = patterns.flatMap((one) => [...tail.matchAll(one)].map(([, name = ""]) => name));
  return [...new Set([...missingPrograms(context, [command]), ...programs])];
}

export async function questionAbout(
  context: ProjectContext,
  stop: Stop,
  proposal: SetupProposal,
): Promise<SetupQuestion> {
  const { failure, denials } = stop;
  const detail = failureOutput(failure);
  const ofService = aboutService(context, proposal, failure);
  if (ofService) return { ...ofService, detail };
  const differences = await checkoutDifferences(context, failure);
  const wishes = listed(denials.map(accessWords), 3);
  const services = wantedServices(failure.check === null ? "" : failure.tail).filter(
    (use) => !context.config.services.some((service) => service.use === use),
  );
  const programs = services.map((use) => serviceProgram({ name: use, use }, context.project.path));
  const startable = services.filter((_, at) => "file" in (programs[at] ?? {}));
  const missing = [
    ...programsNotFound(context, failure),
    ...programs.flatMap((one) => (one && "missing" in one ? one.name : [])),
  ];
  const causes = [
    ...services.map((use) => `it could not reach ${BUILT_IN[use].title}`),
    ...(missing.length > 0 ? [`it needs ${listed(missing)}, which is not installed`] : []),
    ...(denials.length > 0 ? [`the sandbox did not let it ${wishes}`] : []),
  ];
  const fails = `fails on a clean checkout of ${context.trunk}`;
  const [cause = `it ${fails}`] = causes;
  const known = causes.length > 0 ? `: ${causes.join(", and ")}` : "";
  const lacked = missing.length > 0 ? "" : differences.text;
  const because = `${subjectOf(failure)} ${fails}${known}. ${lacked}`.trim();
  const isLikely = (path: string): boolean => /(^|\/)\.env\b/.test(path) || detail.includes(path);
  const files = differences.ignored.filter(isLikely).slice(0, MAX_OFFERED);
  const own = Object.entries(shareableVariables(context.env, differences.variables));
  const { runUsual, leaveOut } = doWithout(context, failure, proposal, cause);
  const answers = [
    ...startable.map((use) => serve(proposal, use)),
    ...denials.map((denial) => allow(context, stop, denial)),
    ...files.map((path) => copy(context, path)),
    // CI's variables may only be stricter, and would then keep the usual form from passing.
    runUsual,
    ...setAsInCi(context, failure, proposal),
    ...own
      .slice(0, MAX_OFFERED)
      .map(([name, value]) => setVariables(context, { [name]: value }, "your shell")),
    leaveOut,
    TRY_AGAIN,
  ].filter((answer) => answer !== undefined);
  return { because, detail, answers };
}
