// The Data screen: what was read, and the user's corrections to it.
import { button, card, confirmed, entry, fill, h, numberBox, problem, progressBar, tick } from "./dom.js";
import { upload } from "./server.js";
import { seriesCard } from "./series.js";
import { answerQuestion, sheetCard } from "./sheet.js";
import { Follower } from "./work.js";

const MOST_LISTED = 300;

export function dataScreen(work) {
  const [summary, status, doubts, places, notes] = [h("div"), h("div"), h("div"), h("div"), h("div")];
  const [sheet, series] = [sheetCard(work), seriesCard(work)];
  const state = () => [work.study.data, work.study.kinds, work.view.entity, work.uploads];
  const reading = new Follower({ state, ask, show });
  const element = h("div.page.data", {},
    h("div.title-row", {}, h("div", {}, h("h1", {}, "What was read"), summary),
      h("div.actions", {}, work.study.data.files && addFile(work, status),
        button("See the outlook", () => work.look({ screen: "outlook" }), { className: "primary" }))),
    status, doubts, sheet.element, h("div.with-aside", {}, series.element, h("div", {}, places, notes)));
  let lastGood = null;
  let filter = "";

  async function ask(signal) {
    const asked = JSON.stringify(state());
    const result = await work.ask("reading", {}, { signal });
    if (result.study && asked === JSON.stringify(state())) work.adopt(result.study);
    if (!result.refusal) lastGood = result;
    return result;
  }

  function show() {
    element.ariaBusy = reading.isBusy;
    if (reading.isBusy) return fill(status, late(progressBar("Reading", () => reading.cancel()).element));
    const refusal = reading.refusal ?? reading.result.refusal;
    const read = (refusal && lastGood) || reading.result;
    fill(summary, !refusal && h("p.lead", {}, read.summary));
    series.show(read);
    fill(doubts, read && suspects(work, read));
    fill(places, read?.entities.length > 1 && countries(read));
    fill(notes, !refusal && read.notes.length + read.sums.length > 0 &&
      card("Notes", {}, h("ul.notes", {}, [...read.sums, ...read.notes].map(note => h("li", {}, note)))));
    const beside = refusal && !refusal.question && [...element.querySelectorAll("[data-place]")].find(each => each.dataset.place === work.place);
    element.querySelectorAll(".sheet .problem").forEach(each => each.remove());
    fill(status, refusal?.question ? answerQuestion(work, refusal) : refusal && !beside && problem(refusal.message));
    if (beside) beside.append(problem(refusal.message));
    sheet.update();
  }

  function countries({ entities, entity }) {
    const chosen = () => work.study.data.entities?.length ? work.study.data.entities : entities;
    const choose = (names, control) => {
      work.change((study, view) => {
        study.data.entities = names;
        view.entity = names.includes(entity) ? entity : names[0];
      }, control);
      listed();
    };
    const row = name => h("li", {},
      tick(name, chosen().includes(name), (on, control) => choose(on ? [...chosen(), name] : chosen().filter(each => each !== name), control),
        { disabled: chosen().length === 1 && chosen()[0] === name, "aria-label": name }),
      button("only", event => choose([name], event.target), { className: "quiet", "aria-label": `Only ${name}` }));
    const [list, inOrder] = [h("ul.ticks"), [...new Set([...chosen(), ...entities])]];
    const listed = () => fill(list, inOrder.filter(name => name.toLowerCase().includes(filter.toLowerCase())).slice(0, MOST_LISTED).map(row));
    const oninput = event => { filter = event.target.value; listed(); };
    return card(`Countries and regions (${chosen().length} of ${entities.length})`, { "data-place": "entities" },
      h("p.note", {}, "One at a time is quickest, and the outlook can switch to any other."),
      h("input", { type: "search", placeholder: "Find a country", "aria-label": "Find a country", value: filter, oninput }), listed());
  }

  return { element, update: () => reading.isBusy || reading.refresh().then(sheet.update) };
}

// Shown only if the work turns out to last.
const late = element => Object.assign(element, { className: `${element.className} late` });

function suspects(work, { suspects = [] }) {
  const made = work.study.data.corrections ?? [];
  const correct = (edit, control) => work.change(({ data }) => data.corrections = edit(data.corrections ?? []), control);
  const doubt = ({ text, correction: { value, ...where }, by_factor }) => {
    // A second answer to the same doubt replaces the first.
    const stays = each => made.includes(each) || Object.entries(where).some(([key, own]) => String(each[key]) !== String(own));
    const settle = (how, control) => correct(all => [...all.filter(stays), { ...where, ...how }], control);
    const [label, key] = by_factor ? ["Multiply the earlier years by", "times"] : ["The right value", "value"];
    return h("li", { "data-place": JSON.stringify(where) }, h("span", {}, text), h("div.actions", {},
      button("It is real", event => settle({ value: "keep" }, event.target)),
      button(by_factor ? "Drop the earlier years" : "Drop it", event => settle({ value: "drop" }, event.target)),
      numberBox(label, null, (number, box) => number !== null && settle({ [key]: number }, box), { placeholder: label })));
  };
  const span = ends => [...new Set([ends].flat())].join("-");
  const settled = each => {
    const what = each.times != null ? `multiplied by ${each.times}` : entry({ keep: "kept", drop: "dropped" }, each.value) ?? `set to ${each.value}`;
    const when = [span(each.year), each.month && `month ${span(each.month)}`, each.quarter && `quarter ${span(each.quarter)}`];
    return h("li", {}, h("span", {}, `${[each.series, each.entity, ...when].filter(Boolean).join(", ")}: ${what}.`),
      button("Take back", event => correct(all => all.filter(other => JSON.stringify(other) !== JSON.stringify(each)), event.target), { className: "quiet" }));
  };
  return suspects.length + made.length > 0 && card("Values that stand out", { className: "card suspects", "data-place": "suspects" },
    h("ul", {}, suspects.map(doubt), made.map(settled)));
}

function addFile(work, status) {
  async function add(file) {
    try {
      const name = await upload(work.name, file).catch(async error => {
        if (error.status !== 409) throw error;
        const agreed = await confirmed("Replace the file?", `${error.message} The study's copy will be replaced; your own file is not touched.`, "Replace");
        return agreed && upload(work.name, file, true);
      });
      if (!name) return;
      work.uploads++;
      work.change(({ data }) => data.files.some(each => each.path === name) || data.files.push({ path: name }));
    } catch (error) {
      fill(status, problem(error.message));
    }
  }
  const input = h("input.unseen", { type: "file", onchange: () => { add(input.files[0]); input.value = ""; } });
  return h("label.button", {}, input, "Add or replace a file");
}
