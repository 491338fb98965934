// The odds of each target, what it would take, and the form that states one.
import { button, dialog, field, fill, h, numberBox, select, tick } from "./dom.js";
import { figure } from "./figure.js";
import { Follower } from "./work.js";

const GOALS = {
  at_least: { words: "is at least" },
  at_most: { words: "is at most" },
  falls_by: { words: "falls by", isPercent: true, hasBase: true },
  rises_by: { words: "rises by", isPercent: true, hasBase: true },
  rises_at_most: { words: "rises by at most", isPercent: true, hasBase: true },
  total_at_most: { words: "adds up to at most", hasBase: true },
  total_at_least: { words: "adds up to at least", hasBase: true },
  peaks_by: { words: "peaks", isPeak: true },
};

// The report's grid of odds. `beside` and `under` add to a row.
export function oddsGrid({ columns, rows }, beside = () => null, under = () => null) {
  const cell = ([text, verdict]) => h("td", { "data-verdict": verdict, title: verdict }, h("strong", {}, text), verdict && h("span", {}, verdict));
  const row = ([label, cells]) => {
    const more = under(label);
    return h("tbody", {}, h("tr", {}, h("th", { scope: "row" }, label), cells.map(cell), h("td.tools", {}, beside(label))),
      more && h("tr", {}, h("td.needs", { colSpan: columns.length + 2 }, more)));
  };
  return h("div.scroll", {}, h("table.odds", {},
    h("thead", {}, h("tr", {}, h("td"), columns.map(text => h("th", { scope: "col" }, text)), h("td"))),
    rows.map(row)));
}

export function targetsPanel(work) {
  const element = h("section.card", { "data-place": "targets" });

  const tornado = figure();
  let answer;
  const question = () => ({ entity: answer.entity, scenario: answer.scenario, target: work.view.target });
  const search = new Follower({ state: () => [work.study, question()], ask: signal => work.ask("needs", question(), { signal }), show: lay });

  // The search starts only once the answer has settled.
  function show(latest, isSettled) {
    answer = latest;
    if (isSettled && work.view.target) search.refresh();
    lay();
  }

  function needs() {
    if (!search.isCurrent) return h("div.working", {}, h("span", {}, "Searching…"), h("progress"), search.isBusy && button("Cancel", () => search.cancel()));
    if (search.refusal) return search.refusal.message;
    const { said, chart } = search.result;
    return h("div.pair", {}, h("div", {}, said.map(each => h("p", {}, each)), !said.length && "It is settled already, or no lever moves it."), chart && tornado.show(chart));
  }

  function lay() {
    const targets = work.study.policy_targets ?? [];
    const { columns = [], rows = [] } = answer.odds ?? {};
    // A row's label is its target's name, which may follow a country's.
    const targetOf = label => targets.find(each => each.name === label) ?? targets.find(each => label.endsWith(`: ${each.name}`));
    const judged = rows.map(([label]) => targetOf(label));
    const waiting = targets.filter(each => !judged.includes(each)).map(each => [each.name, columns.map(() => ["–"])]);
    const action = (text, name, onclick, more) => button(text, onclick, { className: "quiet", "aria-label": `${text} ${name}`, ...more });
    const tools = label => {
      const target = targetOf(label);
      const name = target?.name;
      const isOpen = work.view.target === name;
      return target && [
        action("What would it take?", name, () => work.look({ target: isOpen ? null : name }), { "aria-expanded": isOpen }),
        action("Edit", name, () => edit(work, answer, target)),
        action("Remove", name, () => work.change(study => study.policy_targets = targets.filter(each => each !== target)))];
    };
    const under = label => work.view.target && targetOf(label)?.name === work.view.target && needs();
    fill(element,
      h("div.title-row", {}, h("h2", {}, "Odds of meeting each target"), button("Add a target", () => edit(work, answer))),
      targets.length ? oddsGrid({ columns, rows: [...rows, ...waiting] }, tools, under) :
        h("p.note", {}, "State a goal for any series, and see its odds move with the levers."));
  }

  return { element, show };
}

function edit(work, answer, before) {
  const offered = [...answer.levers, ...answer.index ? [{ name: answer.index.name, label: "The index", unit: "" }] : []];
  const kindOf = target => Object.keys(GOALS).find(key => target[key] !== undefined);
  const written = before?.[kindOf(before)];
  const byEntity = typeof written === "object" && written;
  const draft = {
    series: before?.series ?? answer.series, kind: before ? kindOf(before) : offered.find(each => each.name === answer.series)?.is_growing ? "at_least" : "at_most", name: before?.name ?? "",
    value: before ? parseFloat(byEntity ? byEntity[answer.entity] : written) : null,
    year: before?.in ?? before?.peaks_by ?? answer.horizon, base: before?.from, odds: parseFloat(before?.odds ?? 50), levers: before?.lever ?? [],
  };
  const form = h("div.form");
  const about = () => offered.find(each => each.name === draft.series) ?? { label: draft.series, unit: "" };
  const unit = () => GOALS[draft.kind].isPercent ? "%" : (draft.series === before?.series && before.unit) || about().unit;
  const number = (label, key, more) => field(label, numberBox(label, draft[key], value => draft[key] = value, { required: true, ...more }));
  const choose = key => value => { draft[key] = value; lay(); };
  const lever = each => tick(each.label, draft.levers.includes(each.name),
    on => draft.levers = on ? [...draft.levers, each.name] : draft.levers.filter(name => name !== each.name));

  function lay() {
    const { isPeak, hasBase } = GOALS[draft.kind];
    if (hasBase) draft.base ??= about().latest_year;
    fill(form,
      h("div.fields", {},
        field("Series", select("Series", offered.map(each => [each.name, each.label]), draft.series, choose("series"))),
        field("Goal", select("Goal", Object.entries(GOALS).map(([key, { words }]) => [key, words]), draft.kind, choose("kind")))),
      about().now && h("p.note", {}, `It was ${about().now}.`),
      h("div.fields", {}, !isPeak && number(unit() ? `Value (${unit()})` : "Value", "value", { min: GOALS[draft.kind].isPercent ? 0 : null }),
        hasBase && number("From the year", "base", { step: 1 }), number(isPeak ? "By the year" : "In the year", "year", { step: 1 })),
      field("Name, if you like", h("input", { type: "text", value: draft.name, oninput: event => draft.name = event.target.value })),
      h("fieldset", {}, h("legend", {}, "What would it take?"),
        h("p.note", {}, "Tick what should grow or shrink to meet it, or leave that to joulecast."),
        h("div.ticks", {}, answer.levers.filter(each => each.group || draft.levers.includes(each.name) || each.is_growing || each.name === draft.series).map(lever)),
        number("For odds of (%)", "odds", { min: 1, max: 99 })));
  }

  function accept() {
    const { words, isPeak, isPercent, hasBase } = GOALS[draft.kind];
    const amount = `${draft.value}${unit() === "%" ? "" : " "}${unit()}`.trim();
    const name = draft.name.trim() || `${about().label} ${words} ${isPeak ? "by" : `${amount} ${hasBase ? `from ${draft.base} to` : "in"}`} ${draft.year}`;
    const targets = work.study.policy_targets ?? [];
    if (targets.some(each => each !== before && each.name === name)) return "A target has that name already. Choose another.";
    const value = isPercent ? `${draft.value}%` : byEntity ? { ...byEntity, [answer.entity]: draft.value } : draft.value;
    const kept = draft.series === before?.series ? { per: before.per, unit: before.unit, entity: before.entity } : {};
    const target = {
      name, series: draft.series, ...kept, ...isPeak ? { peaks_by: draft.year } : { [draft.kind]: value, from: hasBase ? draft.base : undefined, in: draft.year },
      lever: draft.levers.length ? draft.levers : undefined, odds: draft.odds === 50 ? undefined : `${draft.odds}%`,
    };
    work.change((study, view) => {
      study.policy_targets = before ? targets.map(each => each === before ? target : each) : [...targets, target];
      view.target = name;
    }, document.querySelector("[data-place=targets]"));
  }

  lay();
  dialog(before ? "Edit the target" : "Add a target", form, "Save", accept);
}
