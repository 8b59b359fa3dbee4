import { connection } from "../state/feed.ts";
import { Chats } from "./chats.tsx";
import { CrowdPanel } from "./crowd.tsx";
import { Header } from "./header.tsx";
import { Isolation } from "./isolation.tsx";
import { KeyPrompt } from "./key-prompt.tsx";
import { PoolPanel } from "./pool.tsx";
import { Turns } from "./turns.tsx";

export function App() {
  return (
    <>
      <Header />
      {connection.value === "lost" && (
        <p class="notice" role="alert">
          The stack is not answering. Start it with <code>npm start</code>, and this page will
          reconnect.
        </p>
      )}
      {connection.value === "locked" && <KeyPrompt />}
      {(connection.value === "live" || connection.value === "lost") && (
        <main class="board">
          <Chats />
          <div class="side">
            <PoolPanel />
            <CrowdPanel />
            <Isolation />
          </div>
          <Turns />
        </main>
      )}
    </>
  );
}
