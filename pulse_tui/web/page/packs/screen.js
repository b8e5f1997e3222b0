// The Packs screen: every pack's views, the hosted apps, and the packs that are not in use yet.

import { loader, post } from "../common/api.js";
import { fill, h, reconcile } from "../common/dom.js";
import { button, problemItem, problemNote, tell } from "../common/feedback.js";
import { changesData, live } from "../common/live.js";
import { PackView } from "./view.js";

const addressOf = (pack, view) => `#/packs/${encodeURIComponent(pack)}/${encodeURIComponent(view)}`;

export function packsScreen(signal) {
  let listed = null;
  let shown = null;
  let current = "";
  const rows = h("div.rows");
  const side = h("section.side", { "aria-label": "Packs" }, h("header.bar", h("h2", "Packs")), rows);
  const pane = h("div.pane");
  const element = h("div.split", side, pane);
  const show = (found) => {
    listed = found;
    draw();
  };
  const showProblem = (error) => listed || reconcile(rows, [problemItem(error)]);
  const load = loader(element, () => "/views", show, showProblem);

  function draw() {
    if (!listed) return;
    const sections = [...new Set(listed.views.map((each) => each.section))];
    const viewsOf = (section) => listed.views.filter((each) => each.section === section);
    reconcile(rows, [
      live.overview.sites.length > 0 && [
        "sites",
        live.overview.sites,
        (sites) => group("Pages and apps", sites.map(siteRow)),
      ],
      ...sections.map((section) => [
        `of ${section}`,
        [viewsOf(section), current],
        () => group(section, viewsOf(section).map(viewRow)),
      ]),
      listed.dormant.length > 0 && [
        "dormant",
        listed.dormant,
        (packs) => group("Not in use yet", packs.map(dormantRow)),
      ],
    ]);
  }

  function viewRow(view) {
    const href = addressOf(view.pack, view.view);
    return h("a.row", { href, "aria-current": href === current ? "page" : null }, h("span.name", view.title));
  }

  function dormantRow({ pack, about }) {
    const start = button("Use", async () => {
      const { views } = await post(`/views/${encodeURIComponent(pack)}`);
      await load();
      if (views.length) location.hash = addressOf(pack, views[0]);
      else tell(`${pack} has no view. Ask for it in a chat.`);
    });
    start.ariaLabel = `Use ${pack}`;
    return h("div.row.dormant", h("div", h("span.name", pack), h("small", about)), start);
  }

  function open({ parts: [pack, view], values }) {
    const wanted = view ? addressOf(pack, view) : "";
    element.classList.toggle("shows-side", !view);
    if (wanted !== current || !pane.firstChild) {
      current = wanted;
      shown = view ? new PackView(pack, view) : null;
      fill(pane, shown?.element ?? h("p.empty", "Choose a view."));
      draw();
    }
    shown?.open(values);
  }

  function refresh(subjects) {
    if (!changesData(subjects)) return;
    load();
    shown?.refresh();
  }

  live.addEventListener("overview", draw, { signal });
  load();
  return { element, open, refresh };
}

const group = (title, rows) => h("div.group", h("h3", title), rows);

function siteRow(site) {
  if (site.url)
    return h(
      "a.row",
      { href: `#/apps/${site.name}`, target: "_blank" },
      h("span.name", site.name),
      h("small", "running"),
    );
  return h(
    "div.row",
    h("span.name", site.name),
    h(`small.${site.state === "failed" ? "bad" : ""}`, [site.state, site.problem].filter(Boolean).join(": ")),
  );
}

/** #/apps/NAME leads on to the app, at whatever address this device can reach. */
export function appScreen() {
  const element = h("div.single", h("header.bar", h("h1", "Opening")), h("p.empty", "One moment…"));
  async function open({ parts: [name] }) {
    try {
      location.replace((await post(`/sites/${encodeURIComponent(name)}/open`)).url);
    } catch (error) {
      fill(element, h("header.bar", h("h1", `${name} cannot be opened`)), problemNote(error));
    }
  }
  return { element, open };
}
