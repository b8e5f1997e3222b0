// Everything from Pulse is put into the page as text, never as HTML.
"use strict";

const part = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const MARKS = { ok: "actions checked, not facts", partial: "cut short, unchecked" };
// A card's buttons wake only after this, so that a tap meant for something else cannot land on one.
const ARMING_MS = 800;
let socket = null;
let unsent = "";
let turn = 0;

if (location.hash.length > 1) {
  localStorage.token = location.hash.slice(1);
  history.replaceState(null, "", "/");
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

async function api(path, method = "GET", headers = {}) {
  const response = await fetch(path, { method, headers: { authorization: `Bearer ${localStorage.token}`, ...headers } });
  part("login").hidden = response.status !== 401;
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), { status: response.status });
  return response;
}

function report(error) {
  part("problem").textContent = error.status === 401 ? "" : error.message;
}

function keepingBottom(change) {
  const pane = document.querySelector("main");
  const atBottom = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 60;
  change();
  if (atBottom) pane.scrollTop = pane.scrollHeight;
}

function line(message) {
  if (message.role === "tool") return element("p", `${message.state}: ${message.text}`, `tool ${message.status}`);
  const shown = element("p", message.text, `${message.role} ${message.check ?? ""}`);
  if (message.role === "assistant") shown.append(element("small", MARKS[message.check] ?? message.check ?? "checking…"));
  return shown;
}

// The action may belong to a patrol or to another session, whose receipts this page does not show.
async function showOutcome(response) {
  const action = await response.json();
  const failure = action.continued.find((answer) => answer.error);
  part("problem").textContent = failure?.error ?? "";
  part("outcome").textContent = `Approval ${action.id} is ${action.state}. ${action.receipt}`;
  part("outcome").className = `tool ${action.status}`;
}

function card(action) {
  const fields = element("dl");
  for (const [name, value] of action.fields) fields.append(element("dt", name), element("dd", value));
  const buttons = ["Approve", "Deny"].map((verb) => {
    const button = Object.assign(element("button", verb), { disabled: true });
    button.onclick = () => {
      buttons.forEach((each) => (each.disabled = true));
      const canBeStopped = verb === "Approve" && action.effect === "execute";
      if (canBeStopped) part("stop").hidden = false;
      api(`/approvals/${action.id}/${verb.toLowerCase()}`, "POST")
        .then(showOutcome)
        .catch((error) => {
          report(error);
          shown.remove();
          refresh();
        })
        .finally(() => {
          if (canBeStopped) part("stop").hidden = true;
        });
    };
    return button;
  });
  const shown = Object.assign(element("article"), { id: `approval-${action.id}` });
  shown.arm = () => {
    buttons.forEach((each) => (each.disabled = true));
    setTimeout(() => buttons.forEach((each) => (each.disabled = false)), ARMING_MS);
  };
  shown.append(element("h2", `Approval ${action.id}`), fields, ...buttons);
  return shown;
}

function showApprovals(waiting) {
  const pane = part("approvals");
  const wanted = waiting.map((action) => part(`approval-${action.id}`) ?? card(action));
  if (wanted.length !== pane.children.length || wanted.some((each, at) => each !== pane.children[at])) {
    pane.replaceChildren(...wanted);
    wanted.forEach((each) => each.arm());
  }
  part("state").textContent = waiting.length ? `${waiting.length} waiting` : "";
}

async function refresh() {
  const mine = ++turn;
  try {
    const waiting = await (await api("/approvals")).json();
    const messages = localStorage.session ? await (await api(`/sessions/${localStorage.session}/history`)).json() : [];
    if (mine !== turn) return;
    keepingBottom(() => {
      part("messages").replaceChildren(...messages.map(line));
      showApprovals(waiting);
    });
  } catch (error) {
    if (error.status === 404) startAfresh();
    else report(error);
  }
}

function received(message) {
  if (message.type === "token") keepingBottom(() => part("draft").append(message.text));
  if (message.type === "reset") part("draft").textContent = "";
  if (message.type === "session") {
    if (message.id) localStorage.session = message.id;
    else localStorage.removeItem("session");
    unsent = "";
  }
  if (message.type === "notice") {
    part("outcome").append(`${message.text}\n`);
    unsent = "";
  }
  if (message.error) report(new Error(message.error));
  if (message.type === "error") giveBack();
  if (message.type !== "token" && message.type !== "reset") {
    part("stop").hidden = message.type !== "session";
    refresh();
  }
}

function giveBack() {
  part("text").value ||= unsent;
  unsent = "";
}

function connected() {
  socket ??= new Promise((opened, failed) => {
    const address = `${location.origin.replace("http", "ws")}/ws/${localStorage.session ?? "new"}`;
    const made = new WebSocket(address, ["pulse", `bearer.${localStorage.token}`]);
    made.onopen = () => opened(made);
    made.onmessage = (event) => received(JSON.parse(event.data));
    made.onclose = () => {
      socket = null;
      part("draft").textContent = "";
      part("stop").hidden = true;
      giveBack();
      failed(new Error("Pulse cannot be reached."));
    };
  });
  return socket;
}

function startAfresh() {
  localStorage.removeItem("session");
  socket?.then((open) => open.close());
  refresh();
}

async function follow() {
  for (;;) {
    try {
      const reader = (await api("/events")).body.getReader();
      part("problem").textContent = "";
      while (!(await reader.read()).done) await refresh();
    } catch {
      part("state").textContent = part("login").hidden ? "offline" : "";
    }
    await sleep(1500);
  }
}

part("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = part("text").value.trim();
  if (!text) return;
  unsent = text;
  part("text").value = "";
  part("problem").textContent = "";
  part("outcome").textContent = "";
  const said = /^\/[a-z]+(\s|$)/i.test(text) ? { command: text } : { text };
  connected().then((open) => open.send(JSON.stringify(said)), report);
};
part("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  part("composer").requestSubmit();
};
part("stop").onclick = () => connected().then((open) => open.send(JSON.stringify({ stop: true })), report);
part("new").onclick = startAfresh;
part("login").onsubmit = (event) => {
  event.preventDefault();
  localStorage.token = part("token").value.trim();
  location.reload();
};
follow();
