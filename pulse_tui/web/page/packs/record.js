// The page of one row or line, with its actions.

import { loader, query, Refused } from "../common/api.js";
import { fieldList, h, iconButton, reconcile } from "../common/dom.js";
import { button, problemItem, tellOutcome } from "../common/feedback.js";
import { linked, prose } from "../common/prose.js";
import { takeAction } from "./forms.js";

/** Text whose columns were lined up with spaces, or drawn with block characters. */
const LINED_UP = /\S {3,}\S|[\u2500-\u259f]/;
/** The buttons sleep for this long after a change, so that a double tap cannot act on the next row too. */
const SETTLING_MS = 400;

export class RecordPane {
  #source = null;
  #row = "";
  #page = null;
  #result = null;
  #isActing = false;
  #acted;

  /** `acted` is called after a change, with the row, and may move on to another. */
  constructor(close, acted) {
    this.#acted = acted;
    this.title = h("h2", { tabIndex: -1 });
    this.content = h("div.content", { tabIndex: 0 });
    this.actions = h("fieldset.buttons.actions");
    const bar = h("header.bar", iconButton("back", "Back to the list", close), this.title);
    this.element = h("section.record", { hidden: true, "aria-label": "Details" }, bar, this.content, this.actions);
    const address = () => this.#row && `${this.#source.path}/page${query({ ...this.#source.query, row: this.#row })}`;
    const show = (page) => {
      this.#page = page;
      this.#draw();
    };
    const showProblem = (error) => {
      if (this.#isActing || (this.#page && !(error instanceof Refused))) return;
      this.#page = null;
      reconcile(this.content, [problemItem(error)]);
      reconcile(this.actions, []);
    };
    this.load = loader(this.element, address, show, showProblem);
  }

  /** An empty `row` closes it. */
  open(source, row) {
    const isAnother = row !== this.#row || source.path !== this.#source?.path;
    this.#source = source;
    this.#row = row;
    this.element.hidden = !row;
    if (!isAnother) return;
    this.#page = null;
    this.#result = null;
    this.title.textContent = "…";
    reconcile(this.content, []);
    reconcile(this.actions, []);
    if (row) this.title.focus();
    this.load();
  }

  #draw() {
    const { actions, notification, ...page } = this.#page;
    this.title.textContent = page.title || "Details";
    reconcile(this.content, [
      ["page", page, drawPage],
      notification && ["notification", notification.text, () => notificationText(notification)],
      this.#result && [
        "result",
        this.#result,
        (result) => h("div.result", { role: "status" }, h("h3", result.title), drawPage(result)),
      ],
    ]);
    reconcile(
      this.actions,
      actions.map((action) => [
        action.key,
        action,
        () => button(action.label, () => this.#take(action), action.key === "enter" ? "primary" : ""),
      ]),
    );
  }

  async #take(action) {
    const row = this.#row;
    this.#isActing = true;
    this.actions.disabled = true;
    try {
      const receipt = await takeAction(this.#source, action, row);
      if (receipt?.page) this.#showResult(row, { ...receipt.page, title: action.label });
      else if (receipt) await this.#changed(row, receipt);
    } finally {
      this.#isActing = false;
      this.actions.disabled = false;
    }
  }

  /** It stands under the page, so that the actions that follow from it stay at hand. */
  #showResult(row, result) {
    if (row !== this.#row || !this.#page) return;
    this.#result = result;
    this.#draw();
    this.content.lastChild.scrollIntoView({ block: "nearest" });
  }

  async #changed(row, receipt) {
    tellOutcome(receipt);
    this.#result = null;
    await this.#acted(row);
    this.#isActing = false;
    await Promise.all([this.load(), new Promise((done) => setTimeout(done, SETTLING_MS))]);
  }
}

export const notificationText = (notification) =>
  notification.blocks ? prose(notification.blocks) : h("p.text", linked(notification.text));

export function drawPage(page) {
  const section = ([title, text]) => [title && h("h3", title), drawText(text)];
  return h(
    "div.page",
    page.fields.length > 0 && fieldList(page.fields, (text) => linked(text)),
    page.sections.map(section),
  );
}

function drawText(text) {
  const lines = text.split("\n");
  if (lines.filter((line) => LINED_UP.test(line)).length * 2 > lines.length)
    return h("pre", { tabIndex: 0 }, linked(text));
  const isQuoted = (line) => line.trimStart().startsWith(">");
  return h(
    "p.text",
    lines.map((line) => h(`span.${isQuoted(line) ? "dim" : ""}`, linked(line))),
  );
}

/** A button for an action that needs no row. What such an action reads is shown in a dialog. */
export function actionButton(source, action, changed) {
  return button(action.label, async () => {
    const receipt = await takeAction(source(), action);
    if (!receipt) return;
    if (receipt.page) showInDialog(action.label, receipt.page);
    else tellOutcome(receipt);
    await changed();
  });
}

function showInDialog(title, page) {
  const close = h("div.buttons", h("button", { type: "button", onclick: () => dialog.close() }, "Close"));
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", { tabIndex: -1, autofocus: true }, title),
    drawPage(page),
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
}
