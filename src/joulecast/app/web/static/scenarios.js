// Naming, copying and comparing scenarios.
import { button, dialog, field, h, tick, withEntry } from "./dom.js";
import { TREND } from "./work.js";

const RESERVED = [TREND, "file"];
export const called = name => name.replaceAll("_", " ").replace(/^\p{Ll}+(?= |$)/u, word => word[0].toUpperCase() + word.slice(1));

function unused(name, study) {
  const taken = Object.keys(study.scenarios ?? {});
  let candidate = name;
  for (let copy = 2; taken.includes(candidate); copy++) candidate = `${name} ${copy}`;
  return candidate;
}

function add(study, view, name, stated) {
  view.scenario = unused(name, study);
  study.scenarios = withEntry(study.scenarios, view.scenario, stated);
  return view.scenario;
}

// The trend cannot be edited, so a lever that is moved there starts a scenario.
export const editedScenario = (study, view) =>
  Object.hasOwn(study.scenarios ?? {}, view.scenario) ? view.scenario : add(study, view, "My scenario", {});

export function scenarioBar(work) {
  const { scenario, scenarios } = work;
  const chip = name => button(called(name), () => work.look({ scenario: name }), { "aria-pressed": name === scenario, title: called(name) });
  const action = (text, onclick, disabled) => button(text, onclick, { className: "quiet", disabled, "aria-label": `${text} scenario` });
  const isTrend = scenario === TREND;

  function named(title, suggestion, replaced, edit) {
    const box = h("input", { type: "text", value: suggestion, required: true, maxLength: 60 });
    dialog(title, field("Name", box), "Save", () => {
      const name = box.value.trim();
      const taken = [...RESERVED, ...scenarios.filter(each => each !== replaced)].map(each => called(each).toLowerCase());
      if (!name || taken.includes(called(name).toLowerCase())) return "That name is taken. Choose another.";
      work.change((study, view) => edit(study, view, name));
    });
    box.select();
  }
  const start = (title, suggestion, stated) => () =>
    named(title, unused(suggestion, work.study), null, (study, view, name) => add(study, view, name, structuredClone(stated)));
  const rename = () => named("Rename the scenario", called(scenario), scenario, (study, view, name) => {
    study.scenarios = Object.fromEntries(Object.entries(study.scenarios).map(([own, stated]) => [own === scenario ? name : own, stated]));
    view.scenario = name;
  });

  return [
    h("div.chips", { role: "group", "aria-label": "Scenarios" }, [TREND, ...scenarios].map(chip)),
    h("div.actions", {},
      action("New", start("A new scenario", "My scenario", {})),
      action("Copy", start("Copy the scenario", `${called(scenario)} (copy)`, work.study.scenarios?.[scenario]), isTrend),
      action("Rename", rename, isTrend),
      action("Delete", () => work.change(study => study.scenarios = withEntry(study.scenarios, scenario, undefined)), isTrend),
      tick("Compare all", Boolean(work.view.compare), compare => work.look({ compare }), { disabled: scenarios.length < 2, "aria-label": "Compare all" })),
  ];
}
