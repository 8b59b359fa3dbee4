import { DAY, HOUR } from "../../../shared/clock.ts";
import { DEVELOPMENT_TOKEN } from "../../../shared/loopback.ts";
import type { Environment } from "../../dev/settings.ts";
import { startEmulator, type Emulator } from "../../emulator/emulator.ts";
import { figure, sum, table } from "../figures.ts";
import { call } from "../rig/client.ts";
import type { Rig } from "../rig/rig.ts";
import type { Run } from "../section.ts";
import { ASSUMPTIONS, supportDay, type DayTurn } from "../support-day.ts";

/** Resolves to the way to send one user's turn to the emulator. */
type Arrangement = (rig: Rig, emulator: Emulator) => Promise<(user: string) => Promise<string>>;

const input = "Where is my order?";
const IDLE_MINUTES = 15;

const sessionPerUser: Arrangement = async (_, { projectEndpoint, agentName }) => {
  const url = `${projectEndpoint}/agents/${agentName}/endpoint/protocols/openai/responses?api-version=v1`;
  return async (user) => {
    const headers = { authorization: `Bearer ${DEVELOPMENT_TOKEN}`, "x-ms-user-identity": user };
    const body = JSON.stringify({ input, agent_session_id: user });
    return (await call(url, { headers, body })).text;
  };
};

function pool(settings: Environment): Arrangement {
  return async (rig, { projectEndpoint, agentName }) => {
    const { baseUrl } = await rig.startGateway({
      FOUNDRY_PROJECT_ENDPOINT: projectEndpoint,
      FOUNDRY_AGENT_NAME: agentName,
      ...settings,
    });
    return async (user) => {
      const body = JSON.stringify({ input, user, conversation: "ticket" });
      return (await call(`${baseUrl}/responses`, { body })).text;
    };
  };
}

const ARRANGEMENTS = {
  "One session per user": sessionPerUser,
  "Switchboard, `hash`, pool of 4": pool({}),
  "Switchboard, `sticky-fill`, 250 users a session": pool({
    POOL_STRATEGY: "sticky-fill",
    POOL_USERS_PER_SESSION: "250",
  }),
};

export async function* day({ rig, size }: Run) {
  const visits = size(100, 1000);
  const turns = supportDay(visits);
  const rows = [];
  for (const [title, arrangement] of Object.entries(ARRANGEMENTS)) {
    rows.push([title, ...(await simulate(rig, arrangement, turns))]);
  }
  const users = new Set(turns.map(({ user }) => user)).size;
  yield table(
    `A simulated day on the emulator: ${figure(visits)} visits by ${figure(users)} users, ` +
      `${figure(turns.length)} turns. ${ASSUMPTIONS} A session is billed until it has been idle ` +
      `for ${IDLE_MINUTES} minutes. Turns and cold starts take no simulated time.`,
    ["Arrangement", "Sessions", "Most running at once", "Session-hours", "Cold starts"],
    rows,
  );
}

/** The emulator's clock jumps from each turn to the next. */
async function simulate(rig: Rig, arrangement: Arrangement, turns: DayTurn[]) {
  const start = Date.now();
  let now = start;
  const emulator = await startEmulator({
    now: () => now,
    idleTimeoutSeconds: IDLE_MINUTES * 60,
    deltaDelayMs: 0,
  });
  try {
    const send = await arrangement(rig, emulator);
    let mostRunning = 0;
    for (const { at, user } of turns) {
      now = start + at;
      const { status } = JSON.parse(await send(user)) as { status: string };
      if (status !== "completed") throw new Error(`A turn ended ${status}.`);
      const running = emulator.sessions().filter(({ state }) => state === "active");
      mostRunning = Math.max(mostRunning, running.length);
    }
    now = start + DAY;
    const sessions = emulator.sessions();
    const hours = sum(sessions.map(({ activeMs }) => activeMs)) / HOUR;
    const coldStarts = sum(sessions.map((session) => session.coldStarts));
    return [sessions.length, mostRunning, figure(hours, 1), coldStarts];
  } finally {
    await emulator.close();
  }
}
