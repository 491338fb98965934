// The table of series on the Data screen: which are used, and their units and kinds.
import { button, card, dialog, entry, field, fill, h, select, textBox, withEntry } from "./dom.js";

const MOST_LISTED = 150;
const words = name => name.replaceAll("_", " ");

export function seriesCard(work) {
  const [rows, heading, more] = [h("tbody"), h("h2"), h("p.note")];
  const search = h("input", { type: "search", placeholder: "Find a series", "aria-label": "Find a series", oninput: list });
  const element = card("", { hidden: true }, h("div.title-row", {}, heading, search),
    h("div.scroll", {}, h("table.series", {},
      h("thead", {}, h("tr", {}, ["Use", "Series", "History", "Unit", "Source", "Measure"].map(text => h("th", {}, text)))), rows)), more);
  let read = null;

  // A study that names no series uses them all, so the first change writes them out.
  function stated(data) {
    if (!Object.keys(data.series ?? {}).length) {
      data.series = Object.fromEntries(read.series.filter(each => each.chosen && each.entry).map(each => [each.name, each.entry]));
    }
    delete data.only;
    return data.series;
  }

  function row(each) {
    const label = each.label ?? each.entry?.label ?? each.name;
    const { series = {}, derived } = work.study.data;
    const isUsed = Boolean(Object.keys(series).length && each.entry ? entry(series, each.name) : each.chosen);
    // A structure that is guessed follows the choice of series, but one that a study states does not.
    const isNeeded = isUsed && (Object.keys(series).length === 1 || (each.needed && !work.document.guessed));
    const use = ({ target }) => work.change(({ data }) =>
      data.series = withEntry(stated(data), each.name, target.checked ? each.entry : undefined), target);
    const declare = key => (text, control) => work.change(({ data }) =>
      (entry(derived, each.name) ? data.derived : stated(data))[each.name][key] = text, control);
    const rename = () => {
      const box = h("input", { type: "text", value: label, required: true });
      dialog("Rename the series", field("Name", box), "Save", () => declare("label")(box.value.trim()));
    };
    const isDeclared = isUsed && Boolean(each.entry || entry(derived, each.name));
    const kind = { source: each.source, measure: each.measure };
    const setKind = key => (word, control) => work.change(study => {
      kind[key] = word;
      study.kinds = withEntry(study.kinds, each.name, [kind.source || "none", kind.measure]);
    }, control);
    const fixed = { disabled: !each.chosen };
    return h(isUsed ? "tr" : "tr.unused", {},
      h("td", {}, h("input", { type: "checkbox", checked: isUsed, disabled: !each.entry || Boolean(isNeeded), title: isNeeded ? "The study needs it" : null,
        "aria-label": `Use ${label}`, onchange: use })),
      h("th", { scope: "row", "data-place": `series ${each.name}` }, isDeclared ? button(label, rename, { title: "Rename" }) : h("span", {}, label),
        each.formula && h("span.note", { title: each.formula }, `= ${each.formula}`)),
      each.values ? [
        h("td", {}, h("div.history", {}, sparkline(each.values), h("span.note", {}, each.latest, h("br"), each.years))),
        h("td", { "data-place": `unit ${each.name}` }, textBox(`Unit of ${label}`, each.unit, declare("unit"),
          { disabled: !isDeclared, placeholder: "none", title: each.unit })),
        h("td", { "data-place": `source ${each.name}` }, select(`Source of ${label}`, [["", "none"], ...read.sources.map(name => [name, words(name)])],
          each.source, setKind("source"), fixed)),
        h("td", { "data-place": `measure ${each.name}` }, select(`Measure of ${label}`, read.measures.map(name => [name, name]),
          each.measure, setKind("measure"), fixed)),
      ] : h("td.note", { colSpan: 4 }, read.entity && read.entities.length > 1 ? `No values for ${read.entity}` : ""));
  }

  function list() {
    const wanted = search.value.toLowerCase();
    const found = read.series.filter(each => `${each.label} ${each.name} ${each.entry?.name}`.toLowerCase().includes(wanted));
    fill(rows, found.slice(0, MOST_LISTED).map(row));
    more.textContent = found.length > MOST_LISTED ? `${found.length - MOST_LISTED} more: search for them by name.` :
      "Click a name to change it. A unit here only labels the numbers. The source and the measure decide which levers you get, and how a mix behaves.";
  }

  function show(result) {
    // Rows keep their places, so that one does not jump away when it is ticked.
    const places = new Map(read?.series.map((each, at) => [each.name, at]));
    const place = each => places.get(each.name) ?? places.size;
    read = result?.series.length ? { ...result, series: result.series.toSorted((a, b) => place(a) - place(b)) } : null;
    element.hidden = !read;
    if (!read) return;
    heading.textContent = read.entities.length > 1 && read.entity ? `Series, shown for ${read.entity}` : "Series";
    list();
  }

  return { element, show };
}

function sparkline(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(...values)];
  const points = values.map((value, at) => [2 + 96 * at / Math.max(values.length - 1, 1), 26 - 24 * (value - low) / (high - low || 1)]);
  const make = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  };
  const picture = make("svg", { viewBox: "0 0 100 28", class: "spark", "aria-hidden": true });
  picture.append(make("polyline", { points: points.join(" ") }));
  return picture;
}
