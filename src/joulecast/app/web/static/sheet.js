// The sheet with the cells that were taken as years, names and values, and the ways to put the reader right.
import { button, card, entry, field, fill, h, numberBox, select, textBox } from "./dom.js";
import { Follower } from "./work.js";

const ROLES = { year: "year", name: "name", code: "name", header: "name", value: "value", "no value": "", text: "", empty: "" };
const LEGEND = { year: "Years", name: "Names", value: "Values", lost: "Numbers left out" };
const GUESS = [undefined, "As guessed"];
const CHOICES = {
  decimal: ["Decimal mark", [[".", "A point: 1,234.5"], [",", "A comma: 1.234,5"]]],
  layout: ["The years run", [["across", "Across, in a row"], ["down", "Down, in a column"]]],
  delimiter: ["Columns are separated by", [[",", "Commas"], [";", "Semicolons"], ["\t", "Tabs"], ["|", "Bars"]]],
  monthly: ["A year of months is", [["sum", "Their sum, as for amounts"], ["mean", "Their mean, as for prices"], ["auto", "Whichever suits each series"]]],
  fiscal_year: ["2019-20 counts as", [["start", "2019"], ["end", "2020"]]],
  projections: ["Estimates and projections", [["apart", "Keep them apart"], ["observed", "Take them as observed"]]],
};
const OF_A_FILE = ["header_row", "year_column", "entity_column", "sheet"];
const letters = at => (at < 26 ? "" : letters(Math.floor(at / 26) - 1)) + String.fromCharCode(65 + at % 26);

// Reading a file another way can rename everything in it, so a study that was guessed chooses afresh.
function reread(work, edit, control) {
  work.change(study => {
    edit(study.data);
    if (work.document.guessed) for (const key of ["series", "entities"]) delete study.data[key];
  }, control);
}

export function answerQuestion(work, { message, question: { option, choices } }) {
  const answer = (text, edit) => button(text, () => work.change(({ data }) => edit(data)));
  const offered = choice => {
    if (option === "missing") {
      return [["missing", "no value"], ["zero", "zero"]].map(([key, meaning]) =>
        answer(`“${choice}” means ${meaning}`, data => data[key] = [...data[key] ?? [], choice]));
    }
    const text = option === "longest_gap" ? "Fill the years between in a straight line" : new Map(CHOICES[option]?.[1]).get(choice);
    return answer(text ?? String(choice), data => data[option] = choice);
  };
  return h("section.question", { role: "alert" }, h("h2", {}, "A question about your file"), h("p", {}, message),
    h("div.actions", {}, CHOICES[option] && h("strong", {}, `${CHOICES[option][0]}:`), (option === "monthly" ? [...choices, "auto"] : choices).map(offered)));
}

export function sheetCard(work) {
  const [picker, grid, pointer, pages, options] = [h("div.actions"), h("div.scroll.grid", { tabIndex: 0, role: "group", "aria-label": "Cells" }), h("div.actions"), h("div.actions"), h("div.fields")];
  const legend = h("ul.legend", {}, Object.entries(LEGEND).map(([role, text]) => h("li", {}, h(`i.${role}`), text)));
  const element = card("", { className: "card sheet", "data-place": "sheet" },
    h("div.title-row", {}, picker, legend), grid, h("div.title-row", {}, pointer, pages),
    h("details", {}, h("summary", {}, "How the file is read"), options));
  let at = { sheet: null, row: 0 };
  const readOptions = () => {
    const { series, derived, entities, corrections, ...rest } = work.study.data;
    return rest;
  };
  const sheets = new Follower({ state: () => [readOptions(), at, work.uploads], ask: signal => work.ask("sheets", at, { signal }), show });
  const go = changes => { at = { ...at, ...changes }; sheets.refresh(); };

  // The entry of the file on show, or else of all the data.
  function fileIn(data) {
    const shown = sheets.result?.names[sheets.result.sheet]?.file.split("/")[0];
    return data.files?.find(each => each.path === shown) ?? data;
  }
  const set = (key, value, control) => reread(work, data => (OF_A_FILE.includes(key) ? fileIn(data) : data)[key] = value ?? undefined, control);
  const stated = key => fileIn(work.study.data)[key] ?? work.study.data[key];

  function point(row, column) {
    grid.querySelector(".pointed")?.classList.remove("pointed");
    grid.querySelector("tbody").rows[row - at.row].cells[column + 1].classList.add("pointed");
    const say = (text, key, value) => button(text, event => set(key, value, event.target));
    fill(pointer, say(`Row ${row + 1} is the header`, "header_row", row + 1),
      say(`Column ${letters(column)} holds the years`, "year_column", letters(column)),
      say(`Column ${letters(column)} holds the countries`, "entity_column", letters(column)));
  }

  function show() {
    if (sheets.isBusy) return;
    fill(options, settings());
    const { names = [], sheet, row, rows, step, cells, roles, left_out } = sheets.result ?? {};
    grid.hidden = legend.hidden = !names.length;
    if (!names.length) return [picker, pointer, pages].forEach(each => fill(each));
    const called = each => [each.file, each.sheet].filter(Boolean).join(": ");
    fill(picker, names.length > 1 ? select("Sheet", names.map((each, place) => [place, called(each)]), sheet, chosen => go({ sheet: chosen, row: 0 })) : h("h2", {}, called(names[0])),
      names.length > 1 && names[sheet].sheet && button("Use only this sheet", event => set("sheet", [names[sheet].sheet], event.target)),
      stated("sheet")?.length > 0 && button("Use all sheets", event => set("sheet", undefined, event.target)),
      work.study.data.files?.length > 1 && button("Remove this file", event =>
        reread(work, data => data.files = data.files.filter(each => each !== fileIn(data)), event.target)));
    const cell = (text, down, across) => {
      const role = roles[down][across];
      const look = entry(ROLES, role) ?? "lost";
      return h(look ? `td.${look}` : "td", { title: look === "lost" ? `Left out: ${role}` : text, onclick: () => point(row + down, across) }, text);
    };
    fill(grid, h("table", {}, h("thead", {}, h("tr", {}, h("td"), cells[0]?.map((_, across) => h("th", {}, letters(across))))),
      h("tbody", {}, cells.map((line, down) => h("tr", {}, h("th", {}, row + down + 1), line.map((text, across) => cell(text, down, across)))))));
    const lost = left_out.map(each => `${each.numbers.toLocaleString("en")} ${each.reason} (${each.where.slice(0, 3).join(", ")})`);
    fill(pointer, h("p.note", {}, lost.length > 0 && `Left out: ${lost.join("; ")}. `, "Was the table missed or misread? Click a cell to point to it."));
    fill(pages, rows > step && [
      h("span.note", {}, `Rows ${row + 1}-${Math.min(row + step, rows)} of ${rows.toLocaleString("en")}`),
      button("Up", () => go({ row: row - step }), { disabled: row === 0 }),
      button("Down", () => go({ row: row + step }), { disabled: row + step >= rows })]);
  }

  function settings() {
    const text = (label, key, placeholder) => field(label, textBox(label, stated(key), (value, box) => set(key, value || undefined, box), { placeholder }));
    const marks = (label, key) => field(label, textBox(label, stated(key)?.join(" "), (value, box) => set(key, value ? value.split(/\s+/) : undefined, box)));
    const years = work.study.data.years ?? {};
    const year = (label, end) => field(label, numberBox(label, years[end], (value, box) =>
      work.change(({ data }) => data.years = { ...data.years, [end]: value ?? undefined }, box), { step: 1, placeholder: "All" }));
    return [
      field("Header row", numberBox("Header row", stated("header_row"), (value, box) => set("header_row", value, box), { min: 1, step: 1, placeholder: GUESS[1] })),
      text("Column of years", "year_column", GUESS[1]), text("Column of countries", "entity_column", GUESS[1]),
      Object.entries(CHOICES).map(([key, [label, choices]]) => field(label, select(label, [GUESS, ...choices], stated(key), (value, control) => set(key, value, control)))),
      text("Encoding", "encoding", GUESS[1]), marks("Marks for no value", "missing"), marks("Marks for zero", "zero"),
      text("Country, if the file names none", "entity", ""), year("Use years from", "from"), year("Use years up to", "to"),
    ];
  }

  return { element, update: () => sheets.refresh() };
}
