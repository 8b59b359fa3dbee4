/** Loads a built function app as a worker does, up to the point where it could take a request. */
import { loadWorker } from "../../host/worker.ts";

await loadWorker(process.argv[2] ?? ".");
process.exit();
