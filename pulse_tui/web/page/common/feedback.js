// Telling the person how something went.

import { post } from "./api.js";
import { fill, h, iconButton } from "./dom.js";

const SHOWN_MS = 7000;
export const toast = h("div.toast", { role: "status" });
let timer;

/** A problem stays until it is closed, or something else is told. */
export function tell(text, { isProblem = false, action = null } = {}) {
  const close = () => fill(toast);
  const actions = document.querySelector(".record:not([hidden]) .actions");
  toast.style.inset = actions ? `auto 0.5rem ${actions.offsetHeight + 8}px` : "";
  clearTimeout(timer);
  fill(toast, h(`div.${isProblem ? "problem" : ""}`, h("p", text), action, iconButton("close", "Close", close)));
  if (!isProblem) timer = setTimeout(close, SHOWN_MS);
}

export const tellProblem = (error) => tell(error.message, { isProblem: true });

export function tellOutcome(receipt) {
  if (receipt.status === "pending") {
    tell(`It waits for your approval: ${receipt.summary}`, { action: h("a.button", { href: "#/inbox" }, "Review") });
  } else {
    tell(receipt.summary, {
      isProblem: receipt.status !== "done",
      action: receipt.can_be_undone && undoButton(receipt),
    });
  }
}

export function undoButton(receipt) {
  return button("Undo", async () => {
    const undoing = await post(`/actions/${receipt.id}/undo`);
    tellOutcome({ status: undoing.status, summary: undoing.receipt || undoing.title });
  });
}

/** It cannot be pressed again while its work is under way, and a failure is told. */
export function button(label, work, kind = "") {
  const element = h(`button.${kind}`, { type: "button" }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      tellProblem(error);
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

export const problemNote = (error) => h("p.empty.bad", { role: "alert" }, error.message);

/** An item for `reconcile`. */
export const problemItem = (error) => ["problem", error.message, () => problemNote(error)];
