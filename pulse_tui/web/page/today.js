// Today and the week: every pack's card, gathered with no model.

import { actionButton, RecordPane } from "./packs/record.js";
import { loader, query } from "./common/api.js";
import { h, reconcile } from "./common/dom.js";
import { problemItem } from "./common/feedback.js";
import { changesData } from "./common/live.js";
import { link } from "./common/prose.js";
import { replaceAddress } from "./common/routes.js";

const LINES_AT_FIRST = 8;
/** The day moves on without any event. */
const REDRAWN_MS = 5 * 60_000;

export function todayScreen(signal) {
  let chosen = null;
  let day = null;
  const title = h("h1", "Today");
  const switcher = h("a.button");
  const cards = h("div.cards");
  const address = (changes) => `#/today${query({ week: chosen.week, ...changes })}`;
  const source = (card) => ({ path: `/today/${card}`, query: { week: chosen.week } });
  const close = () => replaceAddress(address({}));
  const record = new RecordPane(close, closeIfGone);
  const element = h(
    "div.with-record",
    h("section.view", h("header.bar", title, switcher), h("div.content", { tabIndex: 0 }, cards)),
    record.element,
  );
  const showProblem = (error) => day || reconcile(cards, [problemItem(error)]);
  const load = loader(element, () => `/today${query({ week: chosen.week })}`, show, showProblem);

  function show(page) {
    day = page;
    title.textContent = chosen.week ? "The week" : page.heading;
    const isHint = (card) => card.hint && !card.problem;
    const hints = page.cards.filter(isHint);
    reconcile(cards, [
      ...page.cards.filter((card) => !isHint(card)).map((card) => [card.key, card, drawCard]),
      hints.length > 0 && ["hints", hints, drawHints],
      page.cards.length === 0 && ["none", 0, () => h("p.empty", "There is nothing to tell.")],
    ]);
  }

  async function closeIfGone(row) {
    await load();
    const isListed = day?.cards.some((card) => card.key === chosen.card && card.items.some((item) => item.key === row));
    if (chosen.row === row && !isListed && element.isConnected) close();
  }

  const buttonsOf = (card) =>
    card.actions.length > 0 &&
    h(
      "div.buttons",
      card.actions.map((action) => actionButton(() => source(card.key), action, load)),
    );

  function drawCard(card) {
    const lines = card.items.map((item) => drawLine(card, item));
    const rest = lines.splice(LINES_AT_FIRST);
    return h(
      "section.card",
      h("h2", card.title),
      card.problem && h("p.bad", `Not available: ${card.problem}`),
      lines,
      rest.length > 0 && h("details", h("summary", `${rest.length} more`), rest),
      buttonsOf(card),
    );
  }

  function drawLine(card, item) {
    const content = [
      item.when && h("span.when", item.when),
      h("span", item.text, item.note && h("span.dim", ` · ${item.note}`)),
    ];
    if (item.is_approval) return h("a.line", { href: "#/inbox" }, content);
    if (item.opens) return h("a.line", { href: address({ card: card.key, row: item.key }) }, content);
    if (item.url) content[1].append(" ", ...[link(item.url)].flat().filter(Boolean));
    return h("div.line", content);
  }

  function drawHints(hints) {
    const hint = (card) => h("div.hint", h("p", h("b", card.title), " ", h("span.dim", card.hint)), buttonsOf(card));
    return h("section.card.hints", h("h2", "Nothing here yet"), hints.map(hint));
  }

  function open({ values }) {
    const isAnotherPage = !chosen || values.week !== chosen.week;
    chosen = values;
    Object.assign(
      switcher,
      chosen.week ? { href: "#/today", textContent: "Today" } : { href: "#/today?week=1", textContent: "Week" },
    );
    record.open(source(encodeURIComponent(chosen.card)), chosen.row ?? "");
    if (isAnotherPage) load();
  }

  function refresh(subjects) {
    if (!changesData(subjects)) return;
    load();
    record.load();
  }

  const timer = setInterval(() => document.hidden || load(), REDRAWN_MS);
  signal.onabort = () => clearInterval(timer);
  document.addEventListener("visibilitychange", () => document.hidden || load(), { signal });
  return { element, open, refresh };
}
