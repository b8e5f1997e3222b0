// The list of conversations, with its search.

import { loader, query } from "../common/api.js";
import { afterPause, h, iconLink, reconcile, stamp } from "../common/dom.js";
import { button, problemItem } from "../common/feedback.js";
import { sessionOf, unsent } from "./outbox.js";

const AT_A_TIME = 60;
const STATES = {
  queued: "working",
  running: "working",
  waiting: "waiting",
  failed: "failed",
  interrupted: "interrupted",
};

export class Conversations {
  #found = null;
  #problem = null;
  #limit = AT_A_TIME;
  #current = null;

  constructor() {
    const address = () => `/sessions${query({ q: this.search.value.trim(), limit: this.#limit })}`;
    this.search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search conversations" });
    this.rows = h("div.rows");
    const bar = h("header.bar", h("h2", "Conversations"), iconLink("plus", "New chat", "#/chat/new"));
    this.element = h(
      "section.conversations.side",
      { "aria-label": "Conversations" },
      bar,
      h("div.tools", this.search),
      this.rows,
    );
    const show = (found, problem) => {
      this.#found = found;
      this.#problem = problem;
      this.draw();
    };
    this.load = loader(
      this.element,
      address,
      (found) => show(found, null),
      (error) => show(this.#found, error),
    );
    this.search.oninput = afterPause(this.load);
  }

  mark(place) {
    this.#current = place;
    this.draw();
  }

  draw() {
    const found = this.#found ?? [];
    const waiting = unsent();
    const hasUnsent = (session) => waiting.some((each) => each.problem && sessionOf(each.place) === session);
    const begun = new Map(
      waiting
        .filter((each) => sessionOf(each.place) === null)
        .reverse()
        .map((each) => [each.place, each]),
    );
    const rows = [
      ...[...begun.values()].map((each) => ({
        id: each.place,
        title: each.text.slice(0, 60) || "A file",
        state: "not sent yet",
      })),
      ...found.map((each) => ({ ...each, state: hasUnsent(each.id) ? "not sent yet" : STATES[each.status] })),
    ];
    const none = this.search.value.trim() ? "No conversation holds those words." : "There is no conversation yet.";
    const showMore = () => {
      this.#limit += AT_A_TIME;
      return this.load();
    };
    reconcile(this.rows, [
      ...rows.map((row) => [row.id, { ...row, isCurrent: row.id === this.#current }, drawRow]),
      this.#found && !rows.length && ["none", none, (text) => h("p.empty", text)],
      !this.#found && this.#problem && problemItem(this.#problem),
      found.length >= this.#limit && ["more", 0, () => button("Show more", showMore, "quiet")],
    ]);
  }
}

function drawRow(row) {
  const href = typeof row.id === "number" ? `#/chat/${row.id}` : `#/chat/new/${row.id}`;
  const state = row.state && h(`span.${row.state === "failed" ? "bad" : "waiting"}`, row.state);
  const about = h("small", row.updated_at && stamp(row.updated_at), row.updated_at && state && " · ", state);
  return h(
    "a.row",
    { href, "aria-current": row.isCurrent ? "page" : null },
    h("span.name", row.title || "Untitled"),
    about,
  );
}
