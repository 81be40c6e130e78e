// The files that a developer's machine or CI runs unasked, and those that instruct agents.
import { AGENT_SETTINGS } from "../../core/changes/agent-settings";
import { AUTO_RUN_KIND, INSTRUCTIONS_KIND } from "../../core/decisions/facts";
import * as parts from "./parts";

export type Row = {
  kind: typeof AUTO_RUN_KIND | typeof INSTRUCTIONS_KIND;
  /** Ends the sentence "It changes PATH, …". */
  what: string;
  /** Patterns, separated by spaces. Each matches in any folder and in any letter case. */
  paths: string;
  /** Without it, every change to the file counts: its text, its mode, its deletion. */
  part?: parts.Part;
  /**
   * How it names other files, which then count as it does. `programs` is `commands` without the package
   * scripts that they call, and `tasks` is `commands` if a task runs when the folder opens.
   */
  names?: "commands" | "programs" | "tasks" | "includes" | "mentions";
  /** Its name is also a usual one for a module. Among source files it counts only beside one of these. */
  manifests?: string[];
};

type Details = Omit<Row, "kind" | "what" | "paths">;

const runs = (what: string, paths: string, details?: Details): Row => ({
  kind: AUTO_RUN_KIND,
  what,
  paths,
  ...details,
});

const CI = "which CI runs with its secrets";
const HOOK = "which git hooks run";
const EDITOR = "which an editor acts on unasked";
const SHELL = "which a shell loads on entering the folder";
const AGENT = "which sets what a coding agent runs unasked";
const INSTALL = "which runs when the package is installed or built";
const INSTALL_PART = "in a part that sets what an install runs";
const BUILD = "which an editor runs as it opens the project";
const MANAGER = "which sets what a package manager fetches and runs";

const commands: Details = { names: "commands" };

const GIT_HOOKS = `{applypatch-msg,pre-applypatch,post-applypatch,pre-commit,pre-merge-commit,prepare-commit-msg,commit-msg,post-commit,pre-rebase,post-checkout,post-merge,pre-push,post-rewrite,pre-auto-gc,post-index-change,reference-transaction}`;

/** For each kind, the first row that finds a change describes the file. */
export const table: Row[] = [
  runs(
    CI,
    `.{github,gitea,forgejo}/{workflows,actions,scripts}/** .github/{dependabot.yml,dependabot.yaml}
     .ci/** .teamcity/** .semaphore/** .tekton/** .harness/** .woodpecker/** .builds/** .zuul.d/**
     zuul.d/** .prow/** .spacelift/** .depot/workflows/** Jenkinsfile Jenkinsfile.* *.jenkinsfile
     {.travis,.drone,.woodpecker,.cirrus,appveyor,.appveyor,bitbucket-pipelines,bitrise}.{yml,yaml}
     {codemagic,codefresh,cloudbuild*,buildspec*,.build,.zuul,zuul,.prow,amplify,atlantis}.{yml,yaml}
     {.readthedocs,readthedocs,.goreleaser,.packit,.mergify,screwdriver,.taskcluster}.{yml,yaml}
     cloudbuild*.json .drone.{star,jsonnet} .cirrus.star netlify.toml vercel.json
     renovate.{json,json5} .renovaterc .renovaterc.* .releaserc .releaserc.* release.config.{js,cjs,mjs}`,
  ),
  runs(
    CI,
    `*.gitlab-ci.{yml,yaml} .gitlab/ci/** .gitlab/*.{yml,yaml} .circleci/** .buildkite/**
     buildkite.{yml,yaml} {,.}azure-pipelines*.{yml,yaml} {,.}azure-pipelines/** .azuredevops/*.{yml,yaml}
     .azuredevops/pipelines/** .pipelines/** .vsts-ci.yml`,
    { names: "includes" },
  ),
  runs(CI, "action.{yml,yaml}", { names: "programs" }),

  runs(
    HOOK,
    `.husky/** {,.}{githooks,git-hooks,git_hooks}/** .hooks/** .vite-hooks/** .cargo-husky/**
     ${GIT_HOOKS}{,.sh,.bash,.py} .huskyrc .huskyrc.* husky.config.* {,.}lefthook{,-local}/**
     {,.}lefthook{,-local}.{yml,yaml,json,jsonc,toml} .pre-commit-{config,hooks}.{yaml,yml} prek.toml
     {,.}simple-git-hooks.{json,js,cjs,mjs} .lintstagedrc .lintstagedrc.* lint-staged.config.*
     {,.}nano-staged.{json,js,cjs,mjs} .nanostagedrc .overcommit.yml captainhook.json grumphp.{yml,yaml}
     {,.}rusty-hook.toml hk.pkl`,
    commands,
  ),
  runs(HOOK, "commitlint.config.* .commitlintrc.{js,cjs,mjs,ts,cts,mts}"),
  runs("which git acts on unasked", ".gitmodules .lfsconfig .gitconfig"),
  runs("in a line that names a program for git to run", ".gitattributes", {
    part: parts.gitDrivers,
  }),

  runs(EDITOR, ".vscode/tasks.json *.code-workspace", { names: "tasks" }),
  runs(EDITOR, ".vscode/settings.json .zed/{settings,tasks}.json .helix/*.toml", commands),
  runs(
    EDITOR,
    `.idea/{workspace,watcherTasks,startup,externalDependencies}.xml .idea/{runConfigurations,tools}/**
     .run/*.run.xml .fleet/{settings,run}.json .externalToolBuilders/** *.sublime-project
     .exrc .nvimrc .nvim.lua .lazy.lua .vimrc .lvimrc .vim/coc-settings.json .dir-locals{,-2}.el
     {eslint,prettier,stylelint}.config.{js,cjs,mjs,ts,cts,mts}
     .{eslintrc,prettierrc,stylelintrc}.{js,cjs,mjs,ts,cts,mts}`,
  ),
  runs(
    "which runs when a development container starts",
    ".devcontainer/** .devcontainer.json .gitpod.{yml,yaml,Dockerfile} {,.}devfile.yaml .replit .idx/dev.nix",
    commands,
  ),

  runs(
    SHELL,
    `.envrc .envrc.* .direnvrc {,.}mise{,.*}.toml {,.}mise/{config*.toml,conf.d/**} .rtx.toml
     devbox.json devenv.{nix,yaml} .flox/env/manifest.toml .autoenv{,.zsh} .rvmrc .Rprofile`,
    commands,
  ),
  runs("in a line that names a tool by its path or source", ".tool-versions", {
    part: parts.toolSources,
  }),

  runs(AGENT, AGENT_SETTINGS, commands),
  runs("in a part that makes an agent run commands", ".claude/{skills,commands,agents}/**.md", {
    part: parts.agentCommands,
  }),

  runs(INSTALL_PART, "package.{json,yaml,json5}", { part: parts.packageJson, ...commands }),
  runs(INSTALL_PART, "composer.json", { part: parts.composerJson, ...commands }),
  runs(INSTALL_PART, "pyproject.toml", { part: parts.pyproject, ...commands }),
  runs(INSTALL_PART, "Cargo.toml", { part: parts.cargoToml, ...commands }),
  runs(INSTALL_PART, "pnpm-workspace.yaml", { part: parts.pnpmWorkspace, ...commands }),
  runs(INSTALL_PART, "setup.cfg", { part: parts.setupCfg }),
  runs(INSTALL, "setup.py", { part: parts.code, manifests: ["pyproject.toml", "setup.cfg"] }),
  runs(INSTALL, "build.rs", { manifests: ["Cargo.toml"] }),
  runs(INSTALL, "Gemfile *.gemspec Podfile *.gradle{,.kts}", { part: parts.code }),
  runs(BUILD, "mix.exs Package.swift *.sbt", { part: parts.code }),
  runs(BUILD, "buildSrc/** {,.}rust-analyzer.toml"),
  runs(`in a part ${BUILD}`, "pom.xml *.{cs,fs,vb}proj", { part: parts.buildSteps }),
  runs(
    INSTALL,
    `binding.gyp {hatch,pdm}_build.py {site,user}customize.py extconf.rb Directory.Build.{props,targets,rsp}
     node_modules/.{bin,hooks}/**`,
  ),

  runs(
    MANAGER,
    `.npmrc .yarnrc .yarnrc.{yml,yaml} .yarn/{releases,plugins,sdks}/** .pnp.{js,cjs,loader.mjs}
     {,.}pnpmfile.{js,cjs,mjs} {,.}bunfig.toml .corepack.env .bowerrc .cargo/config{,.toml}
     uv.toml poetry.toml {,.}pdm.toml pip.{conf,ini} .condarc .bundle/config .gemrc nuget.config go.env
     {mvnw,gradlew}{,.cmd,.bat} .mvn/** gradle/wrapper/** .bazeliskrc tools/bazel`,
  ),
  runs("in a line that names a tool by its path or source", "rust-toolchain{,.toml}", {
    part: parts.toolSources,
  }),

  {
    kind: INSTRUCTIONS_KIND,
    what: "which instructs later agents",
    paths: `{CLAUDE,AGENTS,AGENT,GEMINI,QWEN}{,.local,.override}.md SKILL.md WARP.md CRUSH.md
      .claude/{rules,skills,commands,agents,output-styles,agent-memory}/** .agents/** .agent/**
      .{cursor,windsurf,roo,kilocode,continue,amazonq,augment,trae,aiassistant}/rules*/**
      .{cursor,codex,gemini,qwen,windsurf,opencode,factory}/{skill,command,prompt,agent,workflow}{,s}/**
      .{cursor,windsurf,cline,roo}rules .clinerules/** .roomodes .rules .goosehints .gemini/*.md
      .github/copilot-instructions.md .github/{instructions,prompts,agents,chatmodes,skills}/**
      .junie/guidelines.md .kiro/steering/** .openhands/microagents/**`,
    names: "mentions",
  },
];
