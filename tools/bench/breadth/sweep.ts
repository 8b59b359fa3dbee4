import { call, sendTurn } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import { preload } from "../rig/paths.ts";
import { expectText, type Group, type Operation } from "./operation.ts";

export const sweep: Group = async function* ({ rig, size }, _, times) {
  const users = size(10, 100) * times;
  const seeder = await rig.startGateway({ RETENTION_DAYS: "30" });
  await drive(users, (_, index) =>
    sendTurn(seeder, {
      user: `user-${index}`,
      conversation: "ticket",
      headers: { "idempotency-key": "first" },
    }),
  );

  /** On a new instance, as a timer is in Azure. */
  async function after(days: number, name: string, visited: number): Promise<Operation> {
    const settings = { ...seeder.settings, DAYS_AHEAD: String(days) };
    const gateway = await rig.startGateway(settings, [preload("future")]);
    return {
      title: `The sweep, ${name}`,
      size: users,
      linear: true,
      repeats: 1,
      gateway,
      async run() {
        const logged = gateway.nextLine(/"event":"sweep"/);
        await call(`${gateway.url}/admin/functions/sweep`, { method: "POST", status: 202 });
        expectText({ text: await logged }, `"visited":${visited},"failed":0`);
      },
    };
  }
  yield after(0, "nothing due", 0);
  yield after(2, "every user's key expired", users);
  yield after(32, "every user past retention", users);
};
