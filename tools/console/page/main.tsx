import { render } from "preact";
import { followFeed } from "./state/feed.ts";
import { takeKeyFromAddress } from "./state/requests.ts";
import { App } from "./views/app.tsx";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);
render(<App />, document.body);
void followFeed();
