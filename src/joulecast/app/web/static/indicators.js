// An index of the ticked series, with its grade and the odds of each grade.
import { button, card, fill, h, numberBox, select, tick, withEntry } from "./dom.js";
import { figure } from "./figure.js";
import { oddsGrid } from "./targets.js";

const BETTER = [["", "Which is better?"], ["higher", "Higher is better"], ["lower", "Lower is better"], ["closest", "Closest to…"]];
const WEIGHTS = [["entropy", "By entropy: more for those that vary more"], ["equal", "Equal"], ["critic", "By CRITIC: less for those that overlap"], ["pca", "By principal component"]];

export function indexPanel(work) {
  const [said, odds, picker, fan] = [h("div.answer"), h("div"), h("div"), figure()];
  const summary = h("div"); // on the Outlook screen
  const element = h("div", {}, said, h("div.charts", {}, fan.element, odds), picker);
  const undecided = new Set(); // ticked, but without a direction as yet
  const first = new Set(work.study.index ? Object.keys(work.study.indicators ?? {}) : []); // listed first; no row moves later
  let drawn;

  function show(answer) {
    const { index } = answer;
    const grades = () => index?.odds && card(index.odds.caption, {}, oddsGrid(index.odds));
    fill(summary, index && index.answer[0] !== answer.answer[0] && card("The index", {}, h("p", {}, index.answer.join(" ")), button("See its grades", () => work.look({ screen: "index" }))));
    if (element.hidden) return;
    fill(picker, indicators(answer));
    if (drawn === answer) return;
    drawn = answer;
    const [lead, ...rest] = index?.answer ?? ["Build an index", "Tick two or more series, and say which way is better. The index then gets a grade, and odds that move with the levers."];
    fill(said, h("p.headline", {}, lead), h("p", {}, rest.join(" ")));
    fill(odds, grades());
    odds.hidden = !odds.firstChild;
    fan.show(index?.fan);
  }

  function indicators(answer) {
    const rule = work.study.index?.name ?? work.study.index ?? "none";
    const stated = rule === "none" ? {} : work.study.indicators ?? {};
    const state = (name, indicator, control) => work.change(study => {
      study.indicators = withEntry(stated, name, indicator);
      if (rule === "none") study.index = "entropy";
    }, control);

    function row({ name, label, latest }) {
      const own = Object.hasOwn(stated, name) && stated[name];
      const toggled = (on, control) => {
        undecided[on ? "add" : "delete"](name);
        if (own) state(name, undefined, control);
        else show(answer);
      };
      const direct = (better, control) => better && state(name, { ...own, better, to: better === "closest" ? Number(latest.toPrecision(3)) : undefined }, control);
      const isTicked = Boolean(own) || undecided.has(name);
      return h("li", { "data-place": `indicator ${name}` }, tick(label, isTicked, toggled, { "aria-label": `${label} in the index` }),
        isTicked && select(`Which way is better for ${label}`, BETTER.slice(own ? 1 : 0), own?.better ?? "", direct, { className: own ? "" : "wanted" }),
        own?.better === "closest" && numberBox(`Ideal value of ${label}`, own.to, (to, control) => to !== null && state(name, { ...own, to }, control)));
    }

    const rules = new Map([...rule === "none" ? [] : [[rule, `As the study states: ${rule}`]], ...WEIGHTS]);
    return card("", { "data-place": "index" },
      h("div.title-row", {}, h("h2", {}, "Indicators"), rule !== "none" && h("label", {}, "Weights ",
        select("Weights", [...rules], rule, (chosen, control) => work.change(study => study.index = chosen, control)))),
      h("ul.indicators", {}, answer.levers.toSorted((a, b) => first.has(b.name) - first.has(a.name) || a.place - b.place).map(row)));
  }

  return { element, summary, show };
}
