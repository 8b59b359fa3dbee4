import { POOL_STRATEGIES } from "../../../shared/settings.ts";
import { call, sendTurn } from "../rig/client.ts";
import { drive, LANES } from "../rig/drive.ts";
import { expectText, type Group } from "./operation.ts";

/** Ten times the users, on ten times the sessions. */
export const strategies: Group = async function* ({ rig, size }, _, times) {
  const users = size(20, 200) * times;
  for (const strategy of POOL_STRATEGIES) {
    const gateway = await rig.startGateway({
      POOL_STRATEGY: strategy,
      POOL_SIZE: String(4 * times),
    });
    const turn = (user: number) =>
      sendTurn(gateway, {
        user: `user-${user}`,
        conversation: "ticket",
        headers: { "x-group-id": `team-${Math.floor(user / 10)}` },
      });
    // Both sizes get the same count of turns, and so are equally warm.
    await drive((users / times) * 10, (_, index) => turn(index % users));

    let next = users;
    const operation = (name: string, run: (repeat: number) => Promise<unknown>) => ({
      title: `\`${strategy}\`, ${name}`,
      size: users,
      gateway,
      run,
    });
    yield operation("a returning user", turn);
    yield operation("a new user", () => turn(next++));
    yield {
      ...operation(`${LANES} new users at once`, () => drive(LANES, () => turn(next++))),
      repeats: 5,
    };
    const overview = async () => expectText(await call(`${gateway.baseUrl}/pool`), strategy);
    yield { ...operation("`GET pool`", overview), linear: true };
    await gateway.stop();
  }
};
