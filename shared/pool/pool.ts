import type { Caller } from "../callers/caller.ts";
import { MINUTE } from "../clock.ts";
import type { Settings } from "../settings.ts";
import type { Placement, User } from "../store/user-records.ts";
import { group } from "./group.ts";
import { hash } from "./hash.ts";
import { roundRobin } from "./round-robin.ts";
import { stickyFill } from "./sticky-fill.ts";
import type { PoolContext, Strategy } from "./strategy.ts";

const STRATEGIES: Record<Settings["POOL_STRATEGY"], (context: PoolContext) => Strategy> = {
  hash,
  "sticky-fill": stickyFill,
  "round-robin": roundRobin,
  group,
};

/** The pool has `POOL_SIZE` slots. A slot holds one session, until that is retired for another. */
export class Pool {
  readonly #context: PoolContext;
  readonly #strategy: Strategy;
  #refreshedAt: number;

  constructor(context: PoolContext) {
    this.#context = context;
    this.#strategy = STRATEGIES[context.settings.POOL_STRATEGY](context);
    this.#refreshedAt = context.clock.now();
  }

  /** The session's id in Foundry. It starts with the table's name, so that gateways do not share. */
  sessionOf({ slot, generation }: Placement): string {
    const prefix = this.#context.settings.TABLE_NAME.toLowerCase();
    // Foundry wants eight characters or more, which the shortest table name would not make.
    const name = `${prefix.padEnd(4, "_")}-${String(slot).padStart(3, "0")}`;
    return generation === 0 ? name : `${name}-r${generation}`;
  }

  /** The slot's session, as far as this instance has heard of retirements. */
  inSlot(slot: number): Placement {
    return { slot, generation: this.#context.store.knownSystem.generations?.[slot] ?? 0 };
  }

  /** Every slot's session, as the table has it now. */
  async current(): Promise<Placement[]> {
    const { store, settings } = this.#context;
    await store.refreshSystem();
    return Array.from({ length: settings.POOL_SIZE }, (_, slot) => this.inSlot(slot));
  }

  /**
   * Returns the function that places this turn, given the user's record. A returning user keeps
   * their session, because the agent's own data is there. A claim may be tried several times, but
   * the strategy is asked at most once.
   */
  placer(caller: Caller): (user: User) => Promise<Placement> {
    const { POOL_STICKY, POOL_SIZE } = this.#context.settings;
    this.#strategy.check?.(caller);
    let chosen: number | undefined;
    return async ({ placement }) => {
      if (POOL_STICKY && placement && placement.slot < POOL_SIZE) return this.#latest(placement);
      this.#refreshNowAndThen();
      return this.inSlot((chosen ??= await this.#strategy.choose(caller)));
    };
  }

  /** Where to try next when a session has failed to start. It may be the same one. */
  async afterFailedStart(failed: Placement): Promise<Placement> {
    const { store, settings } = this.#context;
    await store.refreshSystem();
    const replacement = this.#latest(failed);
    if (settings.POOL_STICKY || replacement !== failed) return replacement;
    return this.inSlot((failed.slot + 1) % settings.POOL_SIZE);
  }

  /** The user's record with this placement, and with its session among those owed a notice. */
  placed(user: User, placement: Placement): User {
    const session = this.sessionOf(placement);
    const sessions = user.sessions.includes(session) ? user.sessions : [...user.sessions, session];
    return { ...user, placement, sessions };
  }

  #latest(placement: Placement): Placement {
    const known = this.inSlot(placement.slot);
    return known.generation > placement.generation ? known : placement;
  }

  /** Keeps newcomers out of retired sessions. No turn waits for it, and none needs it to succeed. */
  #refreshNowAndThen(): void {
    const { store, clock } = this.#context;
    if (clock.now() < this.#refreshedAt + MINUTE) return;
    this.#refreshedAt = clock.now();
    store.refreshSystem().catch(() => undefined);
  }
}
