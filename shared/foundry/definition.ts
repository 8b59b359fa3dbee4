export interface AgentDefinition {
  isDisabled: boolean;
  /** The versions that the agent's endpoint sends traffic to. Nearly always there is one. */
  versions: AgentVersion[];
}

export interface AgentVersion {
  version: string;
  /** `hosted`, for an agent in a container. */
  kind: string | undefined;
  status: string | undefined;
  /** The version of the container's Responses protocol, if it speaks that. */
  protocol: string | undefined;
}

interface AgentJson {
  state?: string;
  versions: { latest: VersionJson };
  agent_endpoint?: {
    version_selector?: {
      version_selection_rules?: { agent_version: string; traffic_percentage?: number }[];
    };
  };
}

interface VersionJson {
  version: string;
  status?: string;
  definition?: { kind?: string; protocol_versions?: { protocol: string; version: string }[] };
}

/** `get` takes a path below the agent's URL. An endpoint may be pinned to an older version. */
export async function readDefinition(
  get: (path: string) => Promise<unknown>,
): Promise<AgentDefinition> {
  const { state, versions, agent_endpoint } = (await get("")) as AgentJson;
  const { latest } = versions;
  const routed = (agent_endpoint?.version_selector?.version_selection_rules ?? [])
    .filter((rule) => rule.traffic_percentage !== 0)
    .map(async ({ agent_version: version }) =>
      version === "@latest" || version === latest.version
        ? latest
        : ((await get(`/versions/${encodeURIComponent(version)}`)) as VersionJson),
    );
  const served = routed.length > 0 ? await Promise.all(routed) : [latest];
  return { isDisabled: state === "disabled", versions: served.map(toVersion) };
}

function toVersion({ version, status, definition }: VersionJson): AgentVersion {
  const responses = definition?.protocol_versions?.find(({ protocol }) => protocol === "responses");
  return { version, status, kind: definition?.kind, protocol: responses?.version };
}
