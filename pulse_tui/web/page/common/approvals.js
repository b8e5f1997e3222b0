// An approval, shown whole, and the commands that run once approved.

import { post } from "./api.js";
import { fieldList, h } from "./dom.js";
import { button, tell } from "./feedback.js";
import { live, loadOverview } from "./live.js";

// The buttons wake only after this, so that a tap which was meant for something else cannot land on one.
const ARMING_MS = 800;
const ABOUT_THE_REQUEST = ["Tool", "Asked by", "Why", "Expires"];
const timers = new WeakMap();
let waiting = "";

function arm(buttons) {
  buttons.disabled = true;
  clearTimeout(timers.get(buttons));
  timers.set(
    buttons,
    setTimeout(() => (buttons.disabled = false), ARMING_MS),
  );
}

// When one comes or goes, the others move.
live.addEventListener("overview", () => {
  const now = live.overview.approvals.map((each) => each.id).join();
  if (now !== waiting) document.querySelectorAll(".approval fieldset").forEach(arm);
  waiting = now;
});

/** An item for `reconcile`. Its time left keeps changing, which is no reason to draw it anew. */
export const approvalItem = (action) => [`approval ${action.id}`, action.id, () => approvalCard(action)];

function approvalCard(action) {
  async function decide(verb) {
    try {
      const outcome = await post(`/approvals/${action.id}/${verb}?wait=2`);
      const failure = outcome.continued.find((answer) => answer.error);
      if (failure) tell(failure.error, { isProblem: true });
      else if (outcome.status === "pending") tell("It has changed since it was shown, so Pulse asks again.");
      else if (["failed", "unknown"].includes(outcome.state)) tell(outcome.receipt, { isProblem: true });
    } finally {
      await loadOverview();
    }
  }

  const value = (text, name) => (ABOUT_THE_REQUEST.includes(name) ? h("span.dim", text) : h("pre", text));
  const payload = h("div.payload", { tabIndex: 0 }, fieldList(action.fields, value));
  const more = h("p.more", { hidden: true }, "Scroll to read the rest.");
  const noteTheRest = () => (more.hidden = payload.scrollHeight <= payload.clientHeight + 1);
  new ResizeObserver(noteTheRest).observe(payload);
  const buttons = h(
    "fieldset.buttons",
    button("Approve", () => decide("approve"), "primary"),
    button("Deny", () => decide("deny")),
  );
  arm(buttons);
  return h("article.approval", h("h2", `Approval ${action.id}`), payload, more, buttons);
}

export function commandItem(receipt) {
  const stop = () => button("Stop", () => post(`/actions/${receipt.id}/stop`));
  return [
    `command ${receipt.id}`,
    receipt.summary,
    () => h("div.run.working", h("p", `Running: ${receipt.summary}`), stop()),
  ];
}
