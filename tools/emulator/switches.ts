/** How the emulated platform behaves. Any of these may be changed while it runs. */
export interface Switches {
  /** Off: any user can read, continue and delete any response, as if the platform had a bug. */
  fence: boolean;
  /** Whether the caller has the UserIdentityImpersonation data action. */
  mayDelegate: boolean;
  /** Whether the caller's role may manage sessions and read the agent's definition. */
  mayManageSessions: boolean;
  /** The version that sessions are bound to from now on. Changing it is a deployment. */
  agentVersion: string;
  /** The container protocol that the agent's definition declares. It changes nothing else. */
  protocolVersion: string;
  /** Real time, whatever the clock says. */
  coldStartMs: number;
  idleTimeoutSeconds: number;
  /** The most sessions that may run at once. */
  sessionQuota: number;

  // Microsoft documents none of the following, or its sources disagree.

  badIdentityStatus: number;
  identityIsCaseSensitive: boolean;
  /** Whether a container's `x-agent-user-id` is the delegated value itself. */
  userIdIsIdentity: boolean;
  legacyHeaderStatus: number;
  ignoresUserIsolationKey: boolean;
  /** Whether a delegated user may enter a session that was opened without the header. */
  delegatesEnterOwnSessions: boolean;
  /** What a turn that names a deleted or expired session gets. */
  deletedSession: "recreated" | "not_found";
  rebindsOnWake: boolean;
  repeatedStopStatus: 204 | 409;
  duplicateCreateStatus: 200 | 201 | 409;
  /** What calls get while another call is starting their session. */
  racingFirstCalls: "wait" | "not_ready";
  /** Beyond this many turns at once, a session answers 429. */
  turnsPerSession: number;
  /** Real time after which a call that has no answer yet gets a 504. */
  longestTurnMs: number;
  /** Sent with the platform's own 424 and 429. */
  retryAfterSeconds: number | undefined;
  responseRetentionDays: number;
  expiredResponseStatus: number;
  /** The code of the 404 for an unknown or foreign response. Both have been seen. */
  notFoundCode: "not_found" | "invalid_request_error";
  /** The `object` in the answer to a delete: the Python SDK says the first, .NET the second. */
  deletedObject: "response" | "response.deleted";
  /** Whether deleting a response also takes its items out of later responses' history. */
  deleteRemovesItems: boolean;
  /** Off: continuing a response from another session is a 404. */
  chainsCrossSessions: boolean;
  /** Whether a turn that names no session gets that of its previous response, or a new one. */
  infersSession: boolean;
  /** Whether a caller's hanging up reaches the container, which cancels a foreground turn. */
  relaysDisconnect: boolean;
  /** Whether reads and deletes wake the session and go to its container, or only to storage. */
  relaysReads: boolean;
  /** How many of a chain's oldest items can be listed. Microsoft's Python SDK stops at 100. */
  listableItems: number;
}

export const DEFAULT_SWITCHES: Readonly<Switches> = {
  fence: true,
  mayDelegate: true,
  mayManageSessions: true,
  agentVersion: "1",
  protocolVersion: "2.0.0",
  coldStartMs: 0,
  idleTimeoutSeconds: 900,
  sessionQuota: Infinity,
  badIdentityStatus: 400,
  identityIsCaseSensitive: true,
  userIdIsIdentity: false,
  legacyHeaderStatus: 400,
  ignoresUserIsolationKey: false,
  delegatesEnterOwnSessions: true,
  deletedSession: "recreated",
  rebindsOnWake: true,
  repeatedStopStatus: 204,
  duplicateCreateStatus: 409,
  racingFirstCalls: "wait",
  turnsPerSession: Infinity,
  longestTurnMs: Infinity,
  retryAfterSeconds: undefined,
  responseRetentionDays: Infinity,
  expiredResponseStatus: 404,
  notFoundCode: "not_found",
  deletedObject: "response",
  deleteRemovesItems: true,
  chainsCrossSessions: true,
  infersSession: false,
  relaysDisconnect: true,
  relaysReads: false,
  listableItems: Infinity,
};

export const DAY_MS = 86_400_000;
