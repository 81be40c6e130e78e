/** The files in a repository that make a coding agent run a command. Patterns, separated by spaces. */
export const AGENT_SETTINGS = `.claude/settings*.json .claude/hooks/** .claude-plugin/** .mcp.json .vscode/mcp.json
  .cursor/{mcp,hooks,cli,environment,worktrees}.json .cursor/hooks/** .github/hooks/**
  .codex/{*.toml,hooks.json,hooks/**,rules/**} .{gemini,qwen}/{settings.json,.env,hooks/**,extensions/**}
  .windsurf/{hooks,mcp*}.json .{roo,kilocode,amazonq,junie/mcp,factory}/mcp.json .clinerules/hooks/**
  .kiro/{hooks,settings}/** .continue/{config.*,mcpServers/**} .aider.conf.{yml,yaml}
  opencode.{json,jsonc} .opencode/{plugin,plugins,tool,tools}/** .{factory,amp,augment}/settings*.json
  {,.}crush.json .openhands/*.sh`;
