// The Outlook and Index screens: levers on one side, and on the other the answer that they move.
import { button, card, cautions, field, fill, h, numberBox, problem, progressBar, select } from "./dom.js";
import { figure } from "./figure.js";
import { indexPanel } from "./indicators.js";
import { leverPanel } from "./levers.js";
import { scenarioBar } from "./scenarios.js";
import { targetsPanel } from "./targets.js";
import { Follower } from "./work.js";

export function outlookScreen(work) {
  const [scope, bar, status, headline, doubts] = [h("div.scope"), h("div.scenarios", { "data-place": "scenarios" }), h("div.status"), h("div.answer", { "aria-live": "polite" }), h("div")];
  const [levers, targets, index, choices] = [leverPanel(work), targetsPanel(work), indexPanel(work), h("div.actions")];
  const [fan, mixes] = [figure(choices), []];
  const [charts, compared] = [h("div.charts", {}, fan.element), h("div.charts.compared")];
  const results = h("div", {}, headline, charts, targets.element, index.summary, compared, doubts);
  const answered = h("div.results", {}, results, index.element);
  const element = h("div.outlook", {}, h("aside", { "aria-label": "Levers" }, scope, levers.element), h("div.board", {}, bar, status, answered));
  const state = () => {
    const { screen, levers, target, ...view } = work.view;
    return [work.study, view, work.uploads];
  };
  const follower = new Follower({ state, ask, show });
  let [good, goodState, drawn] = [null, null, null]; // the last answer that was not refused, and what was asked

  async function ask(signal) {
    const asked = work.snapshot();
    const working = progressBar("Fitting and forecasting", () => follower.cancel());
    working.element.classList.add("late");
    element.append(working.element);
    try {
      const answer = await work.ask("answer", {}, { signal, progress: working.show });
      if (Object.keys(answer.suggested).some(key => !(key in work.study))) work.adopt({ ...answer.suggested, ...work.study });
      if (!answer.refusal) [good, goodState] = [answer, { ...asked, study: { ...answer.suggested, ...asked.study } }];
      return answer;
    } finally {
      working.element.remove();
    }
  }

  function show() {
    const refusal = !follower.isBusy && (follower.refusal ?? follower.result?.refusal);
    const answer = good ?? follower.result;
    const isIndex = work.view.screen === "index";
    answered.ariaBusy = follower.isBusy;
    answered.classList.toggle("stale", Boolean(refusal));
    [results.hidden, index.element.hidden] = [isIndex || !answer, !isIndex || !answer];
    element.querySelectorAll(".problem").forEach(each => each.remove());
    if (answer) {
      fill(bar, scenarioBar(work));
      // A box that is being typed in is left alone.
      if (!scope.querySelector("input:focus")) fill(scope, scopeOf(answer));
      levers.show(answer);
      targets.show(answer, !follower.isBusy && !refusal);
      index.show(answer);
      if (answer !== drawn && !isIndex) draw(drawn = answer);
    }
    if (!follower.isBusy) fill(status, refusal && refused(refusal));
  }

  function refused({ message }) {
    const beside = [...element.querySelectorAll("[data-place]")].find(each => each.dataset.place === work.place && each.offsetParent);
    beside?.append(problem(message));
    const shown = good ? "This is the last good answer, from before your change." : follower.result && "Only the trend can be shown.";
    beside?.scrollIntoView({ block: "nearest" });
    return h("div.outdated", {}, h("div", {}, !beside && problem(message), shown),
      good ? button("Go back to it", () => work.restore(goodState)) :
        [button("Check the data", () => work.look({ screen: "data" })), button("Try again", () => follower.again())]);
  }

  function draw(answer) {
    const [first, ...rest] = answer.answer;
    fill(headline, h("p.headline", {}, first), h("p", {}, rest.join(" ")));
    fill(doubts, cautions(answer.cautions), answer.change && card("What this scenario changes", {}, h("p", {}, answer.change)),
      answer.mixes.length > 0 && building(answer));
    while (mixes.length < answer.mixes.length) (mixes.length ? compared : charts).append(mixes[mixes.push(figure()) - 1].element);
    mixes.forEach((mix, at) => mix.show(answer.mixes[at]));
    fan.show(answer.fan);
    const by = (period, text) => button(text, () => work.look({ by: period }), { "aria-pressed": (work.view.by ?? "year") === period });
    const offered = answer.levers.toSorted((a, b) => a.place - b.place).map(each => [each.name, each.label]);
    fill(choices, select("Series on show", offered, answer.series, series => work.look({ series })),
      answer.periods && h("div.chips", { role: "group", "aria-label": "Period" }, by("year", "Years"), by("period", answer.periods)));
  }

  function building({ building: said }) {
    const toggle = button(said ? "Hide" : "Show", () => work.look({ building: !said }), { "aria-label": "What gets built", "aria-expanded": Boolean(said) });
    return card("", {}, h("div.title-row", {}, h("h2", {}, "What gets built, in gigawatts and dollars"), toggle),
      said?.map(each => h("p", {}, each)), said?.length === 0 && h("p.note", {}, "This mix has no power plant to speak of."));
  }

  function scopeOf({ entity, entities, chosen, horizon }) {
    const switchTo = (name, control) => chosen.includes(name) && (work.study.data.entities?.includes(name) ?? true) || work.study.regions?.[name] ?
      work.look({ entity: name }) :
      work.change(({ data }, view) => [data.entities, view.entity] = [chosen.length > 1 ? [...data.entities, name] : [name], name], control);
    const until = work.study.horizon > 1000 ? work.study.horizon : horizon;
    return [
      entities.length > 1 && h("div.wide", { "data-place": "country" }, field("Country",
        select("Country", entities.map(name => [name, name]), entities.includes(work.view.entity) && follower.isBusy ? work.view.entity : entity, switchTo))),
      h("div", { "data-place": "horizon" }, field("Up to", numberBox("Up to the year", until,
        (year, control) => year && work.change(study => study.horizon = year, control), { step: 1 }))),
    ];
  }

  function update() {
    follower.refresh();
    show();
  }

  return { element, update };
}
