// What Codex is told, whether it is run directly or through its ACP adapter.

export const OPENAI = "https://api.openai.com/v1";

/** These reach other hosts, outlive the session, run a repository's code, or retry without end. */
export const FEATURES_OFF = `apps plugins remote_plugin hooks goals image_generation shell_snapshot
  daemon_auto_start daemon_updates model_catalog_lookup api_key_model_discovery
  unbounded_connection_retries`.split(/\s+/);

/** Each is a line of TOML. */
export function codexSettings(keyVariable: string, baseUrl: string): string[] {
  const provider = `name="Millwright",base_url=${JSON.stringify(baseUrl)},env_key="${keyVariable}"`;
  return [
    'model_provider="millwright"',
    `model_providers.millwright={${provider},wire_api="responses",stream_max_retries=2}`,
    'approval_policy="never"',
    // By default the model's own commands are given the key.
    `shell_environment_policy.exclude=["${keyVariable}"]`,
    // The change under review could have written these instructions.
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "agents.enabled=false",
    'web_search="disabled"',
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
  ];
}
