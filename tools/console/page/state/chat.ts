import { signal } from "@preact/signals";
import type { TurnRecord } from "../../messages.ts";
import * as api from "./conversations.ts";
import { refreshPool } from "./pool.ts";
import { CallError, messageOf } from "./requests.ts";
import { forgetTurnsOf, latestSessionOf, noteSender, senderOf, type Sender } from "./turns.ts";

/** What the browser keeps of a chat. Its messages come from the gateway. */
export interface SavedChat extends Sender {
  session?: string;
  conversation?: string;
}

/** One user's side of the console. It does one thing at a time, and shows its own failures. */
export class Chat {
  readonly user: Sender;
  readonly session = signal<string>();
  readonly conversation = signal<string>();
  readonly conversations = signal<api.Conversation[]>([]);
  readonly messages = signal<api.Message[]>([]);
  readonly hasEarlier = signal(false);
  readonly receipt = signal<api.Receipt>();
  readonly #jobs = signal(0);
  #line: Promise<void> = Promise.resolve();

  constructor({ session, conversation, ...user }: SavedChat) {
    this.user = user;
    this.session.value = session;
    this.conversation.value = conversation;
  }

  get saved(): SavedChat {
    return { ...this.user, session: this.session.value, conversation: this.conversation.value };
  }

  get isBusy(): boolean {
    return this.#jobs.value > 0;
  }

  /** Shows the wanted conversation, or else the same as before, or else the newest. */
  load(wanted?: string): Promise<void> {
    return this.#work(async () => {
      const all = await api.listConversations(this.user.id);
      const shown = all.find(({ id }) => id === (wanted ?? this.conversation.value)) ?? all[0];
      const history = shown && (await api.listMessages(this.user.id, shown.id));
      this.conversations.value = all;
      this.#show(shown?.id, history);
      this.session.value = shown && (latestSessionOf(shown.id) ?? this.session.value);
    });
  }

  /** Catches up when another client, such as curl, has taken a turn in this conversation. */
  notice(turns: TurnRecord[]): void {
    const { value: shown } = this.conversation;
    const turn = turns.find((turn) => shown && turn.conversation === shown && !senderOf(turn));
    if (turn?.outcome !== "completed" || this.#jobs.value > 1) return;
    void this.load();
  }

  /** Finds conversations that other clients have begun, and leaves the one that is shown alone. */
  async findConversations(): Promise<void> {
    const all = await api.listConversations(this.user.id).catch(() => []);
    if (all.length === 0 || this.isBusy) return;
    if (all.some(({ id }) => id === this.conversation.value)) this.conversations.value = all;
    else await this.load();
  }

  startConversation(): Promise<void> {
    return this.#work(async () => {
      await this.#startConversation();
    });
  }

  send(input: string): Promise<void> {
    return this.#work(async () => {
      const conversation = this.conversation.value ?? (await this.#startConversation());
      const before = [...this.messages.value, { role: "user", text: input } as const];
      this.messages.value = [...before, { role: "assistant", text: "" }];
      const response = await api.startTurn(this.user.id, conversation, input);
      const request = this.#noteRequest(response);
      await api.readAnswer(response, (text, session) => {
        this.messages.value = [...before, { role: "assistant", text, request }];
        this.session.value = session ?? this.session.value;
      });
    });
  }

  erase(): Promise<void> {
    return this.#work(async () => {
      const receipt = await api.eraseUser(this.user.id);
      forgetTurnsOf(
        this.user.id,
        this.conversations.value.map(({ id }) => id),
      );
      this.conversations.value = [];
      this.session.value = undefined;
      this.#show(undefined);
      this.receipt.value = receipt;
      void refreshPool();
    });
  }

  async #startConversation(): Promise<string> {
    const known = this.conversations.value;
    let number = known.length + 1;
    while (known.some(({ name }) => name === `chat-${number}`)) number++;
    const made = await api.createConversation(this.user.id, `chat-${number}`);
    this.conversations.value = [made, ...known];
    this.#show(made.id);
    return made.id;
  }

  #show(id: string | undefined, history?: { messages: api.Message[]; hasEarlier: boolean }): void {
    this.conversation.value = id;
    this.messages.value = history?.messages ?? [];
    this.hasEarlier.value = history?.hasEarlier ?? false;
    this.receipt.value = undefined;
  }

  #noteRequest(response: Response | undefined): string | undefined {
    const request = response?.headers.get("x-request-id") ?? undefined;
    if (request && response?.url.endsWith("/responses")) noteSender(request, this.user);
    return request;
  }

  /** Jobs wait in line, so no control has to be disabled and lose the keyboard's focus. */
  #work(job: () => Promise<void>): Promise<void> {
    this.#jobs.value++;
    return (this.#line = this.#line
      .then(job)
      .catch((error: unknown) => this.#showFailure(error))
      .finally(() => this.#jobs.value--));
  }

  #showFailure(error: unknown): void {
    const request = this.#noteRequest(error instanceof CallError ? error.response : undefined);
    const said = this.messages.value.filter(({ text }) => text);
    this.messages.value = [...said, { role: "error", text: messageOf(error), request }];
  }
}
