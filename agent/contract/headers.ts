/**
 * Foundry hands every `x-client-*` header to the container unchanged. The gateway drops inbound
 * headers under this prefix, so an agent may trust that the gateway itself set them.
 */
export const GATEWAY_HEADER_PREFIX = "x-client-switchboard-";

/** The caller's own id for the user, percent-encoded. Sent with `FORWARD_USER=true`. */
export const USER_HEADER = `${GATEWAY_HEADER_PREFIX}user`;

/** The user's tenant, percent-encoded. Sent with `FORWARD_USER=true` when there is one. */
export const TENANT_HEADER = `${GATEWAY_HEADER_PREFIX}tenant`;
