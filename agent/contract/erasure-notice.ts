import { GATEWAY_HEADER_PREFIX } from "./headers.ts";

/**
 * An erasure notice is a turn with `store: false` and this header. It asks the agent to delete all
 * that it keeps in this session about the calling user. Being a gateway header, it cannot be forged.
 */
export const NOTICE_HEADER = `${GATEWAY_HEADER_PREFIX}notice`;
export const ERASE_NOTICE = "erase";

/** The response's `metadata` once the data is gone. Any other answer leaves the erasure pending. */
export const ERASED_METADATA = { switchboard_notice: "erased" } as const;
