import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Container, Sandbox } from "./containers.ts";
import type { Journal } from "./journal.ts";
import { Refusal, refusal } from "./refusals.ts";
import { DAY_MS, type Switches } from "./switches.ts";

export const SESSION_LIFETIME_MS = 30 * DAY_MS;

/** Times are in milliseconds on the emulator's clock. */
export interface Session {
  id: string;
  state: "creating" | "active" | "idle" | "failed" | "deleted" | "expired";
  version: string;
  /** Whether it was opened with `x-ms-user-identity`. */
  delegated: boolean;
  createdAt: number;
  lastAccessedAt: number;
  stoppedAt?: number;
  turnsInFlight: number;
  coldStarts: number;
  /** The time it has been running, which is what is billed, idle tails included. */
  activeMs: number;
}

export interface SessionsOptions {
  journal: Journal<Session>;
  switches: Switches;
  now: () => number;
  homes: string;
  launch: (sandbox: Sandbox) => Container | Promise<Container>;
}

interface Running {
  container: Promise<Container>;
  /** Abandons a start that is still under way. */
  stopped: AbortController;
  /** Up to when its time has been added to `activeMs`. */
  countedUntil: number;
}

/** The life of every session. No timer runs: each is brought up to date when it is looked at. */
export class Sessions {
  /** Sessions that cannot start. */
  readonly broken = new Set<string>();
  readonly #options: SessionsOptions;
  readonly #running = new Map<string, Running>();

  constructor(options: SessionsOptions) {
    this.#options = options;
    for (const session of options.journal.entries.values()) {
      if (session.state === "active" || session.state === "creating") session.state = "idle";
      session.turnsInFlight = 0;
    }
  }

  /** Deleted and expired sessions are found too. */
  find(id: string): Session | undefined {
    const session = this.#options.journal.entries.get(id);
    return session && this.#catchUp(session);
  }

  all(): Session[] {
    return [...this.#options.journal.entries.values()].map((session) => this.#catchUp(session));
  }

  create(id: string, delegated: boolean, version = this.#options.switches.agentVersion): Session {
    if (!/^[A-Za-z0-9_-]{8,128}$/.test(id)) {
      const message = "agent_session_id must be 8 to 128 letters, digits, _ or -";
      throw new Refusal(400, "invalid_request", message);
    }
    const now = this.#options.now();
    const counts = { turnsInFlight: 0, coldStarts: 0, activeMs: 0 };
    const times = { createdAt: now, lastAccessedAt: now };
    return this.#save({ id, state: "idle", version, delegated, ...times, ...counts });
  }

  /** The session's container, started if need be. */
  async wake(session: Session): Promise<Container> {
    const { switches, now } = this.#options;
    let running = this.#running.get(session.id);
    if (running && session.state !== "active" && switches.racingFirstCalls === "not_ready") {
      throw refusal("session_not_ready", switches.retryAfterSeconds);
    }
    if (!running) {
      this.#checkQuota();
      if ((session.coldStarts > 0 || session.state === "failed") && switches.rebindsOnWake) {
        session.version = switches.agentVersion;
      }
      session.state = "creating";
      const stopped = new AbortController();
      running = { container: this.#start(session, stopped.signal), stopped, countedUntil: now() };
      this.#running.set(session.id, running);
    }
    this.touch(session);
    return running.container;
  }

  touch(session: Session): void {
    session.lastAccessedAt = this.#options.now();
    // A turn may outlive its session, whose name may since have gone to a new one.
    if (this.#options.journal.entries.get(session.id) === session) this.#save(session);
  }

  /** Turns that are still running fail. The files stay, unless the session is being deleted. */
  async stop(session: Session, state: Session["state"] = "idle", at = this.#options.now()) {
    const running = this.#running.get(session.id);
    this.#running.delete(session.id);
    running?.stopped.abort();
    if (running) session.stoppedAt = at;
    session.state = state;
    this.#save(session);
    if (isGone(session)) rmSync(this.homeOf(session.id), { recursive: true, force: true });
    await (await running?.container.catch(() => undefined))?.stop();
  }

  /** The digest keeps names that differ only in case apart on every file system. */
  homeOf(id: string): string {
    const digest = createHash("sha256").update(id).digest("hex").slice(0, 8);
    return join(this.#options.homes, `${id}-${digest}`);
  }

  async #start(session: Session, signal: AbortSignal): Promise<Container> {
    const { switches, launch } = this.#options;
    const { id, version } = session;
    try {
      await (switches.coldStartMs > 0 && sleep(switches.coldStartMs, undefined, { signal }));
      if (this.broken.has(id)) throw refusal("session_not_ready", switches.retryAfterSeconds);
      const container = await launch({ sessionId: id, version, home: this.homeOf(id) });
      signal.throwIfAborted();
      Object.assign(session, { state: "active", stoppedAt: undefined });
      session.coldStarts++;
      this.touch(session);
      return container;
    } catch (error) {
      if (signal.aborted) throw refusal("sandbox_idle");
      void this.stop(session, "failed");
      throw error;
    }
  }

  #checkQuota(): void {
    const { sessionQuota, retryAfterSeconds } = this.#options.switches;
    if (this.#running.size < sessionQuota) return;
    for (const id of this.#running.keys()) this.find(id);
    if (this.#running.size < sessionQuota) return;
    throw refusal("regional_session_quota_exceeded", retryAfterSeconds);
  }

  #catchUp(session: Session): Session {
    const now = this.#options.now();
    const running = this.#running.get(session.id);
    if (running) {
      const busy = session.turnsInFlight > 0 || session.state === "creating";
      const timeoutMs = this.#options.switches.idleTimeoutSeconds * 1000;
      const idleAt = busy ? Infinity : session.lastAccessedAt + timeoutMs;
      const until = Math.max(running.countedUntil, Math.min(now, idleAt));
      session.activeMs += until - running.countedUntil;
      running.countedUntil = until;
      if (now < idleAt) return session;
      void this.stop(session, "idle", idleAt);
    }
    if (!isGone(session) && now - session.lastAccessedAt >= SESSION_LIFETIME_MS) {
      void this.stop(session, "expired");
    }
    return session;
  }

  #save(session: Session): Session {
    this.#options.journal.set(session.id, session);
    return session;
  }
}

export function isGone(session: Session): boolean {
  return session.state === "deleted" || session.state === "expired";
}
