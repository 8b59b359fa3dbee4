import { runUntilStopped } from "../dev/shutdown.ts";
import { startStack } from "../dev/stack.ts";
import { CommandError, defineCommand, UsageError } from "./command.ts";
import { parsePort, stackOptions } from "./environment.ts";

export default defineCommand({
  details: `Settings come from the environment, then local.settings.json. Azurite and a Foundry emulator
stand in for whatever they do not point elsewhere.`,
  options: {
    port: { ...stackOptions.port, help: "The gateway's port; 0 picks a free one" },
    state: stackOptions.state,
    agent: { type: "string", value: "URL", help: "Put the emulator in front of your own agent" },
    "require-keys": { type: "boolean", help: "Ask for function keys, as Azure does" },
    "allow-host": {
      type: "string",
      multiple: true,
      value: "NAME",
      help: "Accept webhooks through a tunnel with this host name; may be repeated",
    },
    "sample-channels": {
      type: "boolean",
      help: "Try the support platforms' channels against stand-ins, with no account",
    },
    "no-host": { type: "boolean", help: "Start only the helpers, for `func start`" },
  },
  async run(flags) {
    if (flags["no-host"] && (flags["require-keys"] || flags["allow-host"])) {
      throw new UsageError("--no-host leaves keys and host names to Core Tools");
    }
    if (flags["no-host"] && flags["sample-channels"]) {
      throw new UsageError("--sample-channels needs the gateway, which --no-host leaves out");
    }
    const options = {
      port: parsePort(flags.port),
      state: flags.state,
      agentUrl: flags.agent === undefined ? undefined : parseAgentUrl(flags.agent),
      host: !flags["no-host"],
      requireKeys: flags["require-keys"] ?? false,
      sampleChannels: flags["sample-channels"] ?? false,
      tunnelHosts: (flags["allow-host"] ?? []).map(parseHostName),
    };
    await runUntilStopped((shutdown) => startStack(options, shutdown)).catch((error: unknown) => {
      // Azurite is another process, so its failure comes as text.
      const port = /EADDRINUSE.*:(\d+)/.exec(String(error))?.[1];
      if (!port) throw error;
      const cure = options.host ? ", or choose another with --port" : "";
      throw new CommandError(`Port ${port} is in use. Stop what is using it${cure}.`);
    });
  },
});

function parseAgentUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new UsageError(`--agent takes a URL such as http://localhost:8088, not '${text}'`);
}

/** Tunnels print a whole URL, so that is taken too. */
function parseHostName(text: string): string {
  const name = URL.parse(text.includes("://") ? text : `https://${text}`)?.hostname;
  if (name && !name.includes("*")) return name;
  throw new UsageError(`--allow-host takes one host name, such as demo.example.com, not '${text}'`);
}
