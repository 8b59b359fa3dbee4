/** Preloaded into a gateway, so that its sweep finds what has expired. */
import { DAY } from "../../../shared/clock.ts";

const { now } = Date;
const ahead = Number(process.env.DAYS_AHEAD) * DAY;
Date.now = () => now() + ahead;
