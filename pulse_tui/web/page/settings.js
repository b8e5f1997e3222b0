// This device's look and alerts, the paired devices, and signing out.

import { unsent } from "./chat/outbox.js";
import { get, loader, Refused, request } from "./common/api.js";
import { fill, h, heading, reconcile, stamp } from "./common/dom.js";
import { button, problemItem } from "./common/feedback.js";
import { concerns, connect, disconnect } from "./common/live.js";
import { store, stored } from "./common/storage.js";

const THEMES = { "light dark": "As the system", light: "Light", dark: "Dark" };

export function applyTheme() {
  document.documentElement.style.colorScheme = stored("theme", "light dark");
}

export function settingsScreen() {
  const devices = h("div");
  const card = (title, ...content) => h("section.card", h("h2", title), content);
  const element = h(
    "div.single",
    heading("Settings"),
    h(
      "div.content",
      h(
        "div.column",
        card("Look", themeChooser()),
        card("Alerts", alertSwitch(h("div"))),
        card("Devices", devices, h("p.dim", "To add one, run ", h("code", "pulse devices pair"), " in a terminal.")),
        card(
          "This device",
          h("p.dim", "Signing out also removes the drafts that are kept here."),
          button("Sign out", signOut),
        ),
      ),
    ),
  );
  const show = (found) =>
    reconcile(
      devices,
      found.map((device) => [device.id, device, drawDevice]),
    );
  const showProblem = (error) => reconcile(devices, [problemItem(error)]);
  const load = loader(element, () => "/devices", show, showProblem);
  return { element, open: load, refresh: (subjects) => concerns(subjects, ["device"]) && load() };
}

function themeChooser() {
  const chooser = h(
    "select",
    { "aria-label": "Colours" },
    Object.entries(THEMES).map(([value, name]) => h("option", { value }, name)),
  );
  chooser.value = stored("theme", "light dark");
  chooser.onchange = () => {
    store("theme", chooser.value);
    applyTheme();
  };
  return chooser;
}

function alertSwitch(holder) {
  const note = (text) => h("p.dim", text);
  if (!window.Notification || !navigator.serviceWorker) {
    return fill(holder, note("System alerts need HTTPS and, on an iPhone, the app on the home screen."));
  }
  if (Notification.permission === "denied") return fill(holder, note("This browser's settings forbid alerts."));
  const allow = async () => {
    await Notification.requestPermission();
    alertSwitch(holder);
  };
  const how = note(
    "An alert comes while the app is open in the background. For one when it is closed, use a chat channel.",
  );
  return fill(
    holder,
    how,
    Notification.permission === "granted" ? h("p", "Alerts are on.") : button("Allow alerts", allow),
  );
}

function drawDevice(device) {
  const revoke = button(
    "Revoke",
    () => confirm(`Sign ${device.name} out?`) && request("DELETE", `/devices/${device.id}`),
  );
  revoke.ariaLabel = `Revoke ${device.name}`;
  const about = device.current ? "This device" : `Last seen ${stamp(device.last_seen)}`;
  return h("div.device", h("div", h("span.name", device.name), h("small", about)), !device.current && revoke);
}

async function signOut() {
  if (unsent().length && !confirm("Some messages have not been sent, and will be lost. Sign out?")) return;
  disconnect();
  try {
    const own = (await get("/devices")).find((device) => device.current);
    if (own) await request("DELETE", `/devices/${own.id}`);
  } catch (error) {
    const question = "Pulse cannot be reached, so this device stays listed until you revoke it. Sign out here?";
    if (!(error instanceof Refused) && !confirm(question)) return connect();
  }
  localStorage.clear();
  sessionStorage.clear();
  location.replace("/");
}
