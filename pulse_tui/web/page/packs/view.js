// One view of a pack. Its filter, its week and its open row are all in the address.

import { loader, query, Refused } from "../common/api.js";
import { afterPause, h, iconLink, reconcile } from "../common/dom.js";
import { button, problemItem } from "../common/feedback.js";
import { replaceAddress } from "../common/routes.js";
import { drawChart } from "./charts.js";
import { actionButton, RecordPane } from "./record.js";
import { dayName, drawWeek, Table } from "./rows.js";

const AT_A_TIME = 100;

export class PackView {
  #name;
  #chosen = {};
  #limit = AT_A_TIME;
  #view = null;
  #table = new Table();
  #placeOfOpenRow = 0;

  constructor(pack, view) {
    this.#name = `${encodeURIComponent(pack)}/${encodeURIComponent(view)}`;
    this.title = h("h1", "…");
    this.search = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the rows" });
    this.search.oninput = afterPause(
      () => this.element.isConnected && this.#choose({ q: this.search.value.trim(), row: "" }),
    );
    this.filters = h("div.filters");
    this.actions = h("div.buttons");
    this.content = h("div.content");
    this.record = new RecordPane(
      () => this.#choose({ row: "" }),
      (row) => this.#moveOnFrom(row),
    );
    const bar = h("header.bar", iconLink("back", "All packs", "#/packs", "narrow"), this.title);
    const rows = h("section.view", bar, h("div.tools", this.search, this.filters, this.actions), this.content);
    this.element = h("div.with-record", rows, this.record.element);
    const address = () =>
      `${this.#source.path}${query({ ...this.#source.query, filter: this.#chosen.filter, limit: this.#limit })}`;
    const show = (shown) => {
      this.#view = shown;
      this.#draw();
    };
    const showProblem = (error) => {
      if (!this.#view || error instanceof Refused) reconcile(this.content, [problemItem(error)]);
    };
    this.load = loader(this.element, address, show, showProblem);
  }

  get #source() {
    return { path: `/views/${this.#name}`, query: { q: this.#chosen.q, day: this.#chosen.day } };
  }

  #address(changes) {
    return `#/packs/${this.#name}${query({ ...this.#chosen, ...changes })}`;
  }

  #choose(changes) {
    replaceAddress(this.#address(changes));
  }

  open(chosen) {
    const listsOthers = ["q", "filter", "day"].some((name) => chosen[name] !== this.#chosen[name]);
    this.#chosen = chosen;
    if (document.activeElement !== this.search) this.search.value = chosen.q ?? "";
    this.record.open(this.#source, chosen.row ?? "");
    if (this.#view) this.#draw();
    if (listsOthers || !this.#view) this.load();
  }

  refresh() {
    this.load();
    this.record.load();
  }

  /** A row that has left the list gives way to the next, as when cards are reviewed or mail is put away. */
  async #moveOnFrom(row) {
    await this.load();
    const keys = this.#view?.rows.map((each) => each.key) ?? [];
    if (this.#chosen.row !== row || keys.includes(row) || !this.element.isConnected) return;
    this.#choose({ row: this.#view?.week ? "" : (keys[this.#placeOfOpenRow] ?? keys.at(-1)) });
  }

  #draw() {
    const view = this.#view;
    const { row, filter, q } = this.#chosen;
    const place = view.rows.findIndex((each) => each.key === row);
    if (place >= 0) this.#placeOfOpenRow = place;
    this.title.textContent = view.title;
    const addressOf = (key) => this.#address({ row: key });
    const hasTable = !view.week && view.rows.length > 0;
    if (hasTable) this.#table.show(view, addressOf, row);
    const empty = q || filter ? "Nothing matches." : view.empty || "Nothing here yet.";
    reconcile(this.content, [
      view.chart && ["chart", view.chart, drawChart],
      view.week && ["turning", [view.week.earlier, this.#chosen], () => this.#weekTurner(view.week)],
      view.week && ["week", [view.week, this.#chosen], () => drawWeek(view.week, addressOf, row)],
      hasTable && ["table", 0, () => this.#table.element],
      view.rows.length === 0 && ["empty", empty, (text) => h("p.empty", text)],
      view.total > view.rows.length && [
        "more",
        view.total,
        () => button(`Show more of ${view.total}`, () => this.#showMore(), "quiet"),
      ],
    ]);
    reconcile(
      this.actions,
      view.actions.map((action) => [action.key, action, () => actionButton(() => this.#source, action, this.load)]),
    );
    reconcile(this.filters, [
      (view.filters.length > 0 || filter) && ["filters", view.filters, () => this.#filterChooser(view.filters)],
    ]);
    if (this.filters.firstChild) this.filters.firstChild.value = filter ?? "";
  }

  #showMore() {
    this.#limit += AT_A_TIME;
    return this.load();
  }

  #filterChooser(filters) {
    const option = (each) => h("option", { value: `${each.column}:${each.text}` }, each.text);
    const labels = [...new Set(filters.map((each) => each.label))];
    const groups = labels.map((label) =>
      h("optgroup", { label }, filters.filter((each) => each.label === label).map(option)),
    );
    const onchange = (event) => this.#choose({ filter: event.target.value, row: "" });
    return h("select", { "aria-label": "Show only", onchange }, h("option", { value: "" }, "Everything"), groups);
  }

  #weekTurner(week) {
    const to = (day) => this.#address({ day, row: "" });
    const first = dayName(week.days[0].date, { day: "numeric", month: "short" });
    const isThisYear = week.days.some((day) => day.date.slice(0, 4) === week.today.slice(0, 4));
    const last = dayName(week.days.at(-1).date, {
      day: "numeric",
      month: "short",
      year: isThisYear ? undefined : "numeric",
    });
    return h(
      "div.turning",
      h("b", `${first} – ${last}`),
      iconLink("back", "The week before", to(week.earlier)),
      h("a.button", { href: to("") }, "Now"),
      iconLink("forward", "The week after", to(week.later)),
    );
  }
}
