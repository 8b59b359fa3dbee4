import pLimit from "p-limit";
import { CROWD_SIZE, type CrowdState } from "./messages.ts";

export interface GatewayAccess {
  url: string;
  key?: string;
}

interface Customer {
  user: string;
  group: string;
  /** Set once they have been answered. */
  session?: string;
}

interface Answer {
  agent_session_id?: string;
  error?: { message: string } | null;
}

const TURNS_AT_ONCE = 32;
const ERASURES_AT_ONCE = 8;
/** Past this many, something is wrong that more customers would only meet too. */
const MOST_FAILURES = 10;
const GROUPS = 50;

/**
 * Customers who each take one turn through the gateway's API. All are then erased, because Azurite
 * gets slower with every row.
 */
export class Crowd {
  readonly state: CrowdState = {
    phase: "arriving",
    sent: 0,
    served: 0,
    failed: 0,
    erased: 0,
    sessions: {},
  };
  /** Resolves when the last customer has left. It never rejects. */
  readonly gone: Promise<void>;
  readonly #gateway: GatewayAccess;
  readonly #onChange: () => void;
  #isStopped = false;

  constructor(gateway: GatewayAccess, onChange: () => void) {
    this.#gateway = gateway;
    this.#onChange = onChange;
    this.gone = this.#run();
  }

  /** Lets nobody else in. Those who came are still erased. */
  stop(): void {
    this.#isStopped = true;
  }

  async #run(): Promise<void> {
    // Every crowd has the same names, so the next one erases any whom a killed stack left behind.
    const customers = Array.from({ length: CROWD_SIZE }, (_, index) => ({
      user: `customer-${index + 1}@crowd.invalid`,
      group: `crowd-${index % GROUPS}`,
    }));
    await pLimit(TURNS_AT_ONCE).map(customers, (customer) => this.#arrive(customer));
    this.#enter("leaving");
    const came = customers.slice(0, this.state.sent);
    await pLimit(ERASURES_AT_ONCE).map(came, (customer) => this.#leave(customer));
    this.#enter("gone");
  }

  async #arrive(customer: Customer): Promise<void> {
    const { state } = this;
    if (this.#isStopped || state.failed >= MOST_FAILURES) return;
    state.sent++;
    const answer = await this.#post("responses", customer, { input: "Where is my order?" });
    if (answer) {
      customer.session = answer.agent_session_id ?? "unnamed";
      (state.sessions[customer.session] ??= { served: 0, erased: 0 }).served++;
      state.served++;
    } else state.failed++;
    this.#onChange();
  }

  async #leave(customer: Customer): Promise<void> {
    if (!(await this.#post("erasures", customer))) return;
    this.state.erased++;
    const session = customer.session && this.state.sessions[customer.session];
    if (session) session.erased++;
    this.#onChange();
  }

  #enter(phase: CrowdState["phase"]): void {
    this.state.phase = phase;
    this.#onChange();
  }

  /** Resolves to nothing after a failure, whose message is kept if it is the first. */
  async #post(path: string, { user, group }: Customer, body = {}): Promise<Answer | undefined> {
    const { url, key } = this.#gateway;
    try {
      const response = await fetch(`${url}/api/v1/${path}`, {
        method: "POST",
        headers: { "x-user-id": user, "x-group-id": group, ...(key && { "x-functions-key": key }) },
        body: JSON.stringify(body),
      });
      const answer = (await response.json()) as Answer;
      if (response.ok) return answer;
      this.state.error ??= answer.error?.message;
    } catch {
      this.state.error ??= "The gateway did not answer.";
    }
    return undefined;
  }
}
