// What a job would file if it fired now.
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Job } from "../../config/jobs";
import { readText } from "../../config/yaml-file";
import { section, sections } from "../../core/markdown";
import { Refusal } from "../../core/refusal";
import { oneLine } from "../../core/text";
import { workflowFaults } from "../../core/workflows/faults";
import { gateNames } from "../../gates/catalogue";
import type { Project } from "../../store/projects";
import { type Filing, workflowFor } from "../filing/tasks";
import type { Line } from "../state/context";
import { openSite, type Site } from "../state/project-context";

const userHome = ({ env }: Line): string => env.HOME ?? env.USERPROFILE ?? "";
const broken = (because: string): Refusal =>
  new Refusal(because, 'Put it back, or correct "jobs" in the settings.');

/** By its path, or else by its folder's name, which several may have. */
function projectsNamed(line: Line, { project }: Job): Project[] {
  const path = resolve(userHome(line), project.replace(/^~(?=$|[\\/])/, "."));
  const real = existsSync(path) ? realpathSync(path) : path;
  const all = line.store.projects.all();
  const exact = all.find(({ root }) => root === real);
  return exact ? [exact] : all.filter(({ root }) => basename(root) === project);
}

export function projectOfJob(line: Line, job: Job): Project | undefined {
  const [project, other] = projectsNamed(line, job);
  return other ? undefined : project;
}

/** Sessions load no skills, so its text goes into the task, and any runner can follow it. */
function skillText(site: Site, { skill, task }: Job): string {
  if (skill === undefined) return "";
  const own = site.env.CLAUDE_CONFIG_DIR ?? join(userHome(site), ".claude");
  const folders = [join(site.project.root, ".claude"), own].map((one) =>
    join(one, "skills", skill),
  );
  const at = folders.findIndex((folder) => existsSync(join(folder, "SKILL.md")));
  if (at < 0)
    throw broken(`There is no skill "${skill}" in the project's .claude/skills or in your own.`);
  const text = readText(join(folders[at] ?? "", "SKILL.md")).replace(/^\s*---\n.*?\n---\n/s, "");
  const files = at === 0 ? `Its other files are in .claude/skills/${skill}.` : "";
  return section(
    `Follow the skill "${skill}"`,
    sections(files, text.replaceAll("$ARGUMENTS", () => task).trim()),
  );
}

function refuseUnfitRole(site: Site, filing: Filing): void {
  const workflow = workflowFor(site, filing);
  const { start, phases, name } = workflow;
  const first = phases[start];
  if (filing.role === undefined || !first) return;
  if (!site.staff.roles.has(filing.role)) throw broken(`There is no role "${filing.role}".`);
  const known = { roles: [...site.staff.roles.values()], gates: gateNames };
  const [fault] = workflowFaults({ ...phases, [start]: { ...first, role: filing.role } }, known);
  if (fault) throw broken(`The role "${filing.role}" cannot start "${name}": ${fault.message}.`);
}

/** Throws a refusal if its project, workflow, role or skill is gone. */
export function filingOf(line: Line, job: Job): { site: Site; filing: Filing } {
  const [project, other] = projectsNamed(line, job);
  if (other)
    throw new Refusal(
      `Several projects are called "${job.project}".`,
      'Give its whole path under "jobs" in the settings.',
    );
  if (!project)
    throw new Refusal(
      `No project that is set up here is "${job.project}".`,
      'Run "millwright init" in it, or correct "jobs" in the settings.',
    );
  const site = openSite(line, project.id);
  const { role, items, workflow = role === undefined ? "feature" : "errand" } = job;
  const body = sections(job.description.trim(), skillText(site, job));
  const filing = { title: oneLine(job.task), body, workflow, role, items };
  refuseUnfitRole(site, filing);
  return { site, filing };
}
