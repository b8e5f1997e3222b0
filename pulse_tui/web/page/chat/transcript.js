// One conversation: what is stored, the reply that is being written, what waits, and what is still to be sent.

import { loader, Refused } from "../common/api.js";
import { approvalItem, commandItem } from "../common/approvals.js";
import { h, reconcile } from "../common/dom.js";
import { button, problemItem } from "../common/feedback.js";
import { live, watch } from "../common/live.js";
import { drawNode, linked } from "../common/prose.js";
import { runState } from "../common/runs.js";
import { checkMark, outgoingMessage, storedMessage } from "./messages.js";
import { sessionOf, unsent } from "./outbox.js";

const AT_A_TIME = 60;
const NEAR_THE_END = 80;
const NOTHING = { title: "", has_earlier: false, messages: [], runs: [], approvals: [] };

export class Transcript {
  #place = null;
  #conversation = NOTHING;
  #problem = null;
  #limit = AT_A_TIME;
  #delivered = [];
  #notice = "";
  #draft = [];
  #followsTheEnd = true;
  #edit;

  /** `edit` is given a message that the person takes back, and `retitled` the conversation's title. */
  constructor(edit, retitled) {
    this.#edit = edit;
    this.lines = h("div.lines", { role: "log", "aria-label": "Messages" });
    this.element = h("div.transcript", { tabIndex: 0 }, this.lines);
    this.draftBlocks = h("div.prose");
    this.#keepToTheEnd();
    const show = (conversation) => {
      this.#conversation = conversation;
      this.#problem = null;
      if (this.#draft.length === 0) reconcile(this.draftBlocks, []);
      retitled(conversation.title);
      this.draw();
    };
    const showProblem = (error) => {
      if (error instanceof Refused) this.#conversation = NOTHING;
      if (this.#conversation === NOTHING) this.#problem = error;
      this.draw();
    };
    this.load = loader(
      this.element,
      () => this.session && `/sessions/${this.session}?limit=${this.#limit}`,
      show,
      showProblem,
    );
  }

  get session() {
    return sessionOf(this.#place);
  }

  #keepToTheEnd() {
    const pane = this.element;
    let lastTop = 0;
    pane.onscroll = () => {
      if (pane.scrollHeight - pane.scrollTop - pane.clientHeight < NEAR_THE_END) this.#followsTheEnd = true;
      else if (pane.scrollTop < lastTop) this.#followsTheEnd = false;
      lastTop = pane.scrollTop;
    };
    const growing = new ResizeObserver(() => this.#followsTheEnd && this.scrollToEnd());
    growing.observe(this.lines);
    growing.observe(pane);
  }

  scrollToEnd() {
    this.#followsTheEnd = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  /** `isSame` keeps what is shown, for a new conversation that has just got its address. */
  open(place, isSame) {
    this.#place = place;
    if (!isSame) {
      this.#conversation = NOTHING;
      this.#problem = null;
      this.#limit = AT_A_TIME;
      this.#delivered = [];
      this.#notice = "";
      this.#draft = [];
      reconcile(this.draftBlocks, []);
      this.#followsTheEnd = true;
    }
    watch(this.session);
    this.draw();
    this.load();
  }

  holds(message) {
    return message.place === this.#place || (this.session !== null && sessionOf(message.place) === this.session);
  }

  /** It stays in sight until the stored conversation has it. */
  showDelivered(message) {
    this.#delivered.push({ ...message, isSent: true });
    this.load();
  }

  showNotice(text) {
    this.#notice = text;
    this.draw();
  }

  /** A draft that has ended stays until the stored reply can take its place. */
  showDraft({ keep, blocks }) {
    this.#draft = [...this.#draft.slice(0, keep), ...blocks];
    if (this.#draft.length === 0) return this.load();
    reconcile(
      this.draftBlocks,
      this.#draft.map((block, place) => [place, block, drawNode]),
    );
    this.draw();
  }

  draw() {
    const { messages, has_earlier: hasEarlier, approvals } = this.#conversation;
    const arrived = new Set(messages.map((each) => each.sent_as));
    this.#delivered = this.#delivered.filter((each) => !arrived.has(each.id));
    const outgoing = [...this.#delivered, ...unsent().filter((each) => this.holds(each) && !arrived.has(each.id))];
    const receipts = new Set(messages.map((each) => each.receipt?.id));
    const isHere = (action) =>
      approvals.includes(action.id) || receipts.has(action.id) || (this.session && action.session === this.session);
    const commands = live.overview.commands.filter(isHere);
    const items = [
      hasEarlier && ["earlier", this.#limit, () => button("Show earlier messages", () => this.#showEarlier(), "quiet")],
      ...this.#storedItems(commands.length > 0),
      ...commands.map(commandItem),
      ...live.overview.approvals.filter(isHere).map(approvalItem),
      ...outgoing.map((message) => [message.id, message, () => outgoingMessage(message, this.#edit)]),
      this.#notice && ["notice", this.#notice, (text) => h("p.notice", linked(text))],
      this.#problem && problemItem(this.#problem),
    ].filter(Boolean);
    reconcile(this.lines, items.length || this.session ? items : [["welcome", 0, welcome]]);
  }

  /** A run's state follows the last of its messages. One that waits is shown by its approval or its command. */
  #storedItems(hasCommand) {
    const { messages, runs, approvals } = this.#conversation;
    const lastOfRun = new Map(messages.map((each) => [each.run, each.id]));
    const lastReply = new Map(messages.filter((each) => each.blocks).map((each) => [each.run, each.id]));
    const items = [];
    for (const message of messages) {
      const { check, remark, ...content } = message;
      if (message.receipt) items.push([`action ${message.receipt.id}`, { receipt: message.receipt }, storedMessage]);
      else items.push([message.id, content, storedMessage]);
      if (message.blocks && (lastReply.get(message.run) === message.id || (check && check !== "ok")) && message.run) {
        items.push([`mark ${message.id}`, { check, remark }, checkMark]);
      }
      const run = lastOfRun.get(message.run) === message.id && runs.find((each) => each.id === message.run);
      if (!run || (run.status === "waiting" && (hasCommand || approvals.length))) continue;
      if (run.status === "running" && this.draftBlocks.children.length) {
        const draft = () => h("div.reply.draft", { "aria-busy": "true" }, this.draftBlocks);
        if (!this.#isDraftOf(messages.findLast((each) => each.blocks && each.run === run.id))) {
          items.push(["draft", 0, draft]);
        }
        run.progress = "writing";
      }
      items.push([`run ${run.id}`, run, runState]);
    }
    return items;
  }

  /** The stored reply can arrive before the socket has told that its draft has ended. */
  #isDraftOf(reply) {
    const blocks = reply?.blocks.map((block) => drawNode(block));
    return Boolean(reply) && h("div", blocks).textContent.startsWith(this.draftBlocks.textContent);
  }

  async #showEarlier() {
    const fromTheEnd = this.element.scrollHeight - this.element.scrollTop;
    this.#followsTheEnd = false;
    this.#limit += AT_A_TIME;
    await this.load();
    this.element.scrollTop = this.element.scrollHeight - fromTheEnd;
  }
}

function welcome() {
  return h(
    "div.welcome",
    h("img", { src: "/app/icons/pulse.svg", alt: "", width: 48, height: 48 }),
    h("h2", "What can Pulse do for you?"),
    h("p.dim", "Nothing goes out without your approval. /help lists the commands."),
  );
}
