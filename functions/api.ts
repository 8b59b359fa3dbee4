import { ROUTES } from "../shared/api/routes.ts";
import { register } from "./adapter.ts";

for (const route of ROUTES) register(route);
