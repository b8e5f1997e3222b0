// The Inbox: approvals, unfinished work and notifications.

import { markSeen } from "./alerts.js";
import { ask } from "./packs/forms.js";
import { notificationText } from "./packs/record.js";
import { loader, post } from "./common/api.js";
import { approvalItem, commandItem } from "./common/approvals.js";
import { h, heading, reconcile, stamp } from "./common/dom.js";
import { button, problemItem, tell } from "./common/feedback.js";
import { concerns, live } from "./common/live.js";
import { receiptLine, runState } from "./common/runs.js";

const SNOOZE_FORM = {
  title: "Snooze",
  about: "",
  fields: [
    {
      name: "duration",
      label: "For how long, or until when",
      value: "1h",
      example: "Such as 10m, 2h or tomorrow 9am.",
    },
  ],
};

export function inboxScreen(signal) {
  let notifications = null;
  let problem = null;
  const items = h("div.column");
  const element = h("div.single", heading("Inbox"), h("div.content", { tabIndex: 0 }, items));
  const load = loader(element, () => "/notifications", show, showProblem);

  function show(found) {
    notifications = found;
    problem = null;
    noteAsSeen();
    draw();
  }

  function showProblem(error) {
    problem = error;
    draw();
  }

  function noteAsSeen() {
    if (!document.hidden && element.isConnected && notifications) markSeen(notifications.map((each) => each.id));
  }

  function draw() {
    const { approvals, commands, work, decided } = live.overview;
    const titled = (title, list) => (list.length ? [[title, 0, () => h("h2.over", title)], ...list] : []);
    const shown = [
      ...titled("Waiting for you", approvals.map(approvalItem)),
      ...titled("Under way", [...commands.map(commandItem), ...work.map((run) => [`run ${run.id}`, run, drawWork])]),
      ...titled(
        "Notifications",
        (notifications ?? []).map((each) => [`told ${each.id}`, each.text, () => drawNotification(each)]),
      ),
      ...titled(
        "Decided lately",
        decided.map((receipt) => [`decided ${receipt.id}`, receipt, receiptLine]),
      ),
    ];
    if (problem && !notifications) shown.push(problemItem(problem));
    if (notifications && !shown.length) shown.push(["none", 0, () => h("p.empty", "Nothing is waiting for you.")]);
    reconcile(items, shown);
  }

  live.addEventListener("overview", draw, { signal });
  document.addEventListener("visibilitychange", noteAsSeen, { signal });
  const open = () => {
    draw();
    load();
  };
  return { element, open, refresh: (subjects) => concerns(subjects, ["notification", "memory"]) && load() };
}

const drawWork = (run) => h("div.card", h("a", { href: `#/chat/${run.conversation}` }, run.title), runState(run));

function drawNotification(notification) {
  const address = `/notifications/${notification.id}`;
  const done = async () => tell((await post(`${address}/done`)).summary);
  const snooze = async () => {
    const outcome = await ask(
      SNOOZE_FORM,
      async () => [],
      (values) => post(`${address}/snooze`, values),
    );
    if (outcome) tell(outcome.summary);
  };
  const foot = h("div.buttons", h("small", stamp(notification.time)), button("Done", done), button("Snooze", snooze));
  return h("article.card.notification", notificationText(notification), foot);
}
