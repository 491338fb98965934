// The levers. Moving one states its series in the scenario on show.
import { button, entry, fill, h, numberBox, select, withEntry } from "./dom.js";
import { FORMS, yearOf } from "./forms.js";
import { editedScenario } from "./scenarios.js";

const OTHERS = "Series";
const PAUSE = 120; // milliseconds
const FEW = 4; // with fewer levers that suit the data, the series on show gets one

export function leverPanel(work) {
  const element = h("div.levers");
  let [built, controls] = ["", []];

  // The controls are rebuilt only when the levers differ, so that a slider stays under the finger.
  function show(answer) {
    const stated = entry(work.study.scenarios, work.scenario) ?? {};
    const opened = work.view.levers ?? [];
    const isBare = answer.levers.filter(lever => lever.group).length < FEW;
    const isShown = lever => lever.group || (isBare || !lever.is_linked) && lever.name === answer.series || opened.includes(lever.name) || entry(stated, lever.name);
    const [shown, rest] = [answer.levers.filter(isShown), answer.levers.filter(lever => !isShown(lever))];
    const signature = JSON.stringify([answer.entity, shown.map(lever => [lever.name, lever.label, lever.unit, lever.forms]), rest.length]);
    if (signature !== built) {
      built = signature;
      controls = shown.map(lever => ({ group: lever.group || OTHERS, ...leverControl(work) }));
      const groups = Map.groupBy(controls, control => control.group);
      const adder = rest.length > 0 && select("Add a lever", [["", "Add a lever for…"], ...rest.map(lever => [lever.name, lever.label])], "",
        name => work.look({ levers: [...opened, name] }));
      fill(element, [...groups].map(([group, own]) => h("section", {}, h("h2", {}, group), own.map(control => control.element))), adder);
    }
    shown.forEach((lever, at) => controls[at].show(lever, answer));
  }

  return { element, show };
}

// A series that has a course of its own can no longer make up for another.
function release(assumption, names) {
  for (const name of names) delete assumption.replaced_by?.[name];
  assumption.through &&= assumption.through.filter(name => !names.includes(name));
}

function leverControl(work) {
  let lever, answer, chosenForm, gesture, pause, drawn;
  const stated = () => entry(entry(work.study.scenarios, work.scenario), lever.name);
  const formOf = assumption => assumption ?
    [chosenForm, ...lever.forms].find(name => name && FORMS[name].read(assumption) !== undefined) : chosenForm ?? lever.forms[0];
  const state = (assumption, control) => work.change((study, view) => {
    const scenario = editedScenario(study, view);
    study.scenarios[scenario] = withEntry(study.scenarios[scenario], lever.name, assumption);
    if (assumption) for (const other of Object.values(study.scenarios[scenario])) if (other !== assumption) release(other, lever.states);
    if (!lever.is_linked) view.series = lever.name; // it moves no other series, so nothing else would show it
    if (!lever.group) view.levers = [...new Set([...view.levers ?? [], lever.name])];
  }, control, control === slider && gesture);

  function move(value, control, year) {
    const [before, name] = [stated() ?? {}, formOf(stated())];
    const form = FORMS[chosenForm = name];
    if (value === null || (control === slider && form.range(lever, answer.horizon).restsAtEnd && value === Number(slider.max))) return state(undefined, control);
    const usualYear = form.year === "from" ? Math.round((lever.latest_year + 1 + answer.horizon) / 2) : answer.horizon;
    const whose = form.isAbsolute && answer.chosen.length > 1 && !stated() ? { entity: [answer.entity] } : {};
    state({ ...before, ...whose, ...form.write(value, year ?? yearOf(before) ?? usualYear, lever, before) }, control);
  }

  // A drag asks only where it pauses, so that its release does not wait for an answer that nobody wants.
  function dragged() {
    gesture ??= {};
    box.value = slider.value;
    clearTimeout(pause);
    pause = setTimeout(() => move(slider.valueAsNumber, slider), PAUSE);
  }
  function released() {
    if (!gesture) return;
    clearTimeout(pause);
    move(slider.valueAsNumber, slider);
    gesture = null;
    show(lever, answer);
  }

  // No change is reported of a drag that ends where it began.
  const slider = h("input", { type: "range", oninput: dragged, onchange: released, onpointerup: released, onblur: released });
  const box = numberBox("", null, move, { placeholder: "trend" });
  const [title, how, unit, more] = [h("h3"), h("span"), h("span.unit"), h("div.more")];
  const reset = button("×", () => { state(undefined, reset); slider.focus(); }, { className: "quiet reset" });
  const element = h("div.lever", {}, h("div.head", {}, title, reset), h("div.row", {}, how, box, unit), slider, more);

  function show(...latest) {
    [lever, answer] = latest;
    const [assumption, label] = [stated(), lever.label];
    const name = formOf(assumption);
    const form = FORMS[name];
    const value = assumption && form?.read(assumption);
    element.dataset.place = `lever ${lever.name}`;
    element.classList.toggle("set", Boolean(assumption));
    [title.textContent, title.title] = [label, `${label}: ${lever.now}`];
    reset.hidden = !assumption;
    reset.ariaLabel = reset.title = `Put ${label} back on its trend`;
    slider.hidden = box.hidden = !form;
    unit.textContent = unit.title = form?.unit(lever) ?? "";
    if (form) {
      const { min, max, step, rest } = form.range(lever, answer.horizon);
      if (!gesture) Object.assign(slider, { min: Math.min(min, value ?? min), max: Math.max(max, value ?? max), step, value: value ?? rest });
      slider.ariaLabel = `${label}: ${form.label.toLowerCase()}`;
      slider.ariaValueText = assumption ? `${value} ${unit.textContent}` : "on its trend";
      box.ariaLabel = `${slider.ariaLabel}, as a number`;
      if (!gesture && (document.activeElement !== box || box.dataset.shown !== String(value))) box.value = value ?? "";
      box.dataset.shown = value;
    }
    const words = !form && entry(answer.assumptions, lever.name);
    const signature = JSON.stringify([name, words, assumption && [yearOf(assumption) * Boolean(form?.year), assumption.replaced_by, assumption.switches_to, assumption.entity]]);
    if (signature === drawn) return;
    drawn = signature;
    const forms = [...form ? [] : [[undefined, "As the study states"]], ...lever.forms.map(each => [each, FORMS[each].label])];
    fill(how, select(`How to state ${label}`, forms, name, (chosen, control) => {
      chosenForm = chosen;
      if (stated()) state(undefined, control);
      else show(lever, answer);
    }));
    fill(more, words && h("p.note", {}, words), assumption && form && details(form, assumption));
  }

  function details(form, assumption) {
    const [power, units] = Object.entries(assumption.switches_to ?? {})[0] ?? [];
    return [
      form.year && h("label", {}, form.year, numberBox(`Year for ${lever.label}`, yearOf(assumption),
        (year, control) => year && move(form.read(stated()), control, year), { step: 1 })),
      power && h("label", {}, "power for each unit of fuel", numberBox(`Power for each unit of ${lever.label}`, units,
        (value, control) => value && state({ ...stated(), switches_to: { [power]: value } }, control), { min: 0 })),
      form.replaces && !power && lever.others.length > 0 && h("label.wide", {}, "replaced by", replacement(assumption)),
      assumption.entity && h("span.note", {}, `only in ${assumption.entity.join(", ")}`),
    ];
  }

  function replacement({ replaced_by: own = {} }) {
    const others = answer.levers.filter(each => lever.others.includes(each.name));
    const growing = others.filter(each => each.is_growing);
    const option = chosen => [JSON.stringify(Object.fromEntries(chosen.map(each => [each.name, 1]))), chosen.map(each => each.label).join(" and ")];
    const inWords = `${Object.keys(own).map(name => others.find(each => each.name === name)?.label ?? name).join(", ")} (${Object.values(own).join(" : ")})`;
    const options = new Map([[JSON.stringify(own), inWords], ["{}", "Whatever can grow"], ...growing.length > 1 ? [option(growing)] : [], ...others.map(each => option([each]))]);
    return select(`What replaces ${lever.label}`, [...options], JSON.stringify(own),
      (chosen, control) => state({ ...stated(), replaced_by: chosen === "{}" ? undefined : JSON.parse(chosen) }, control));
  }

  return { element, show };
}
