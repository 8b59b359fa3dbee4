import { render } from "preact";
import { followFeed } from "./state/feed.ts";
import { takeKeyFromAddress } from "./state/requests.ts";
import { chats } from "./state/users.ts";
import { App } from "./views/app.tsx";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);
addEventListener("focus", () => chats.value.forEach((chat) => void chat.findConversations()));
render(<App />, document.body);
void followFeed();
