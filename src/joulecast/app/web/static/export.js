// The Export screen: the report, the briefing, the workbook and the study file.
import { button, card, cautions, fill, h, problem } from "./dom.js";
import { longTask } from "./long.js";

const RESULTS = [
  ["report.html", "Report", "One page with every figure, table and caveat. It opens in any browser."],
  ["briefing.docx", "Briefing", "The answer and the main figures, to edit in Word."],
  ["results.xlsx", "Workbook", "Every table, for Excel."],
];

const download = (href, name, title, text) => h("li", {}, h("a.button", { href, download: name }, title), h("span", {}, text));

export function exportScreen(work) {
  const stored = path => `/api/studies/${work.name}/${path.split("/").map(encodeURIComponent).join("/")}`;
  const run = longTask(work, "tracked_run", "Running the study", ({ path, folder, trouble }) => [
    h("ul.downloads", {}, RESULTS.map(([name, title, text]) => download(stored(`${path}/${name}`), name, title,
      [text, name.endsWith("html") && [" ", h("a", { href: stored(`${path}/${name}`), target: "_blank" }, "Read it now.")]]))),
    cautions(trouble && [trouble]), h("p.note", {}, `All the files of this run are in ${folder}`)]);
  const study = h("div");
  const element = h("div.page", {}, h("h1", {}, "Take it with you"),
    h("p.lead", {}, "These hold every scenario and target of the study, with the numbers that the outlook shows."),
    h("div.pair", {},
      card("Results", {}, h("p", {}, "This runs the whole study with its backtests, and keeps it among your tracked runs."),
        button("Make the report", () => run.start(), { className: "primary" }), run.status, run.element),
      card("The study", {}, study)));
  let latest;

  async function update() {
    run.update();
    fill(study, h("p.note", {}, "Writing the study file…"));
    const asked = latest = work.ask("study_file");
    const shown = await asked.then(({ name, text, files }) => [
      h("ul.downloads", {},
        download(URL.createObjectURL(new Blob([text], { type: "application/yaml" })), name, "Study file", "Open it here again, or hand it to a colleague."),
        files.map(file => download(stored(`files/${file}`), file, "Data", `${file}. Keep it beside the study file.`))),
      h("p", {}, "On the command line, it gives the same numbers:"), h("pre", {}, `joulecast run ${name}`),
      h("details", {}, h("summary", {}, "What the file says"), h("pre", { tabIndex: 0 }, text)),
    ], error => problem(error.message));
    if (asked === latest) fill(study, shown);
  }

  return { element, update };
}
