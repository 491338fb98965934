// Any entity's rows and figures, from what lookup.py packed.

const MOST_CARDS = 60;
const OPEN_ROWS = 12;
const EVERY = "*";

const sideways = new ResizeObserver(boxes => boxes.forEach(({ target }) =>
  requestAnimationFrame(() => target.classList.toggle("more", target.scrollWidth > target.clientWidth + 1))));
const cueSideways = box => sideways.observe(box);

function bytesOf(text) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  return bytes.buffer;
}

// One entity's paths in a layer, by the place of their series. Years that are missing join up.
function pathsOf(layer, entity) {
  layer.index ??= new Int32Array(bytesOf(layer.runs));
  layer.numbers ??= new Float32Array(bytesOf(layer.values));
  const found = new Map();
  for (let at = 0, row = 0; at < layer.index.length; row += layer.index[at + 4], at += 5) {
    if (layer.index[at] !== entity) continue;
    const [, which, place, first, length] = layer.index.subarray(at, at + 5);
    const paths = found.get(which) ?? found.set(which, []).get(which);
    if (paths.at(-1)?.place !== place) paths.push({ label: layer.labels[place], place, points: [] });
    for (let step = 0; step < length; step++) {
      const values = layer.numbers.subarray((row + step) * layer.width, (row + step + 1) * layer.width);
      paths.at(-1).points.push([first + step, ...values]);
    }
  }
  return found;
}

function fansOf(data, entity) {
  const layers = Object.entries(data.layers).map(([name, layer]) => [name, pathsOf(layer, entity)]);
  return data.series.map((about, which) => {
    const own = Object.fromEntries(layers.map(([name, paths]) => [name, paths.get(which) ?? []]));
    const numbers = path => String(path?.points.map(point => point.slice(0, 4)));
    const unchanged = own.others.filter(path => numbers(path) === numbers(own.first[0]));
    const moved = own.others.filter(path => !unchanged.includes(path));
    const forecasts = [...own.first, ...moved.map(path => ({ ...path, place: path.place + 1 }))];
    const history = own.history[0]?.points ?? [], start = forecasts[0]?.points[0][0];
    const [observed, since] = [true, false].map(before => history.filter(([year]) => year < start === before));
    return { ...data.look, ...about, which, observed, since, forecasts, unchanged, lines: own.lines, goals: own.goals, changes: own.changes };
  }).filter(fan => fan.forecasts.length);
}

function grid(headings, numeric, rows) {
  const keys = numeric.length > 3 && !numeric[0] && !numeric[1] ? 2 : 1;
  const line = (tag, texts) => html("tr", {}, ...texts.map((text, place) =>
    html(tag, { class: `${numeric[place] ? "n" : ""} ${place < keys ? "key" : ""} ${text.length > 24 ? "prose" : ""}` }, text)));
  const body = html("tbody", {}, ...rows.map(row => line("td", row)));
  const box = html("div", { class: "scroll", tabindex: 0 }, html("table", {}, html("thead", {}, line("th", headings)), body));
  cueSideways(box);
  return box;
}

function sentences(fan) {
  const { zones, observed, forecasts, unchanged, periods } = fan, { number, amount } = wording(fan);
  const said = ([year, value]) => {
    const grade = zones.findLast(([, low]) => value >= low);
    return `${amount(value)} in ${dated(year, periods)}${grade ? `, grade ${grade[0]}` : ""}`;
  };
  const ahead = forecasts.map(({ label, points }) => {
    const [, , low, high] = points.at(-1);
    const range = low < high ? `; 80% range ${number(low)} to ${number(high)}`.replace(/(?<!;) /g, "\u00a0") : "";
    return `${forecasts.length > 1 ? label : "Forecast"}: ${said(points.at(-1))}${range}`;
  });
  ahead.push(...fan.goals.map(({ label, points: [[year, value]] }) => `${label}: ${amount(value)} in ${year}`));
  if (unchanged.length) ahead.push(`No different under ${unchanged.map(path => path.label).join(", ")}`);
  return [...observed.slice(-1).map(point => `Latest: ${said(point)}`), ...ahead].map(text => html("p", {}, text));
}

function yearByYear(fan) {
  const { forecasts, periods } = fan, { number } = wording(fan);
  const noun = { 12: "month", 4: "quarter" }[periods.length] ?? "year";
  const details = html("details", {}, html("summary", {}, `${noun[0].toUpperCase()}${noun.slice(1)} by ${noun}`)), named = forecasts.length > 1;
  details.addEventListener("toggle", () => {
    const headings = [noun, ...(named ? ["scenario"] : []), "forecast", "80% low", "80% high"];
    const rows = forecasts.flatMap(({ label, points }) =>
      points.map(([year, ...values]) => [dated(year, periods), ...(named ? [label] : []), ...values.slice(0, 3).map(number)]));
    details.append(grid(headings, headings.map(heading => heading !== "scenario"), rows));
  }, { once: true });
  return details;
}

// The parts of a total, observed and then on the first forecast.
function mixOf({ total, parts, colours }, fans) {
  const [whole, ...own] = [total, ...parts].map(which => fans.find(fan => fan.which === which));
  if (!whole || !own.every(Boolean)) return [];
  const paths = own.map(fan => new Map([...fan.observed, ...fan.forecasts[0].points]));
  const years = [...paths[0].keys()].filter(year => paths.every(path => path.has(year)));
  const stack = own.map((fan, place) => ({ label: fan.title, colour: colours[place], values: years.map(year => paths[place].get(year)) }));
  const title = `${whole.title} by part${whole.forecasts.length > 1 ? `: ${whole.forecasts[0].label}` : ""}`;
  return years.length ? [{ ...whole, kind: "mix", title, years, parts: stack, marks: [], origin: whole.observed.at(-1)?.[0] }] : [];
}

function changeOf(fan) {
  const moves = fan.changes.map(({ label, points: [[to, value, since]] }) => ({ label, to, value, since })).sort((a, b) => b.value - a.value);
  if (!moves.length) return [];
  const parts = [{ colour: fan.colours[0], values: moves.map(move => move.value) }];
  const title = `Why the ${fan.title.toLowerCase()} moved, ${moves[0].since}-${moves[0].to}`;
  return [{ ...fan, kind: "bars", zones: [], title, labels: moves.map(move => move.label), parts }];
}

function showProfile(data, profile, entity, chosen) {
  const all = fansOf(data, entity), wanted = chart => chosen === EVERY || chart.which === Number(chosen);
  const mixes = data.mixes.flatMap(mix => mixOf(mix, all));
  const fans = [...mixes, ...all.flatMap(fan => [fan, ...changeOf(fan)])].filter(wanted);
  const figures = fans.slice(0, MOST_CARDS).map(fan => html("figure", {}, html("h3", {}, fan.title),
    ...(fan.kind === "fan" ? [...sentences(fan), html("div"), yearByYear(fan)] : [html("div")])));
  const tables = data.tables.filter(table => table.rows[entity]).map((table, place) => {
    const rows = table.rows[entity].split("\n").map(row => row.split("\t"));
    return html("details", place || rows.length > OPEN_ROWS ? {} : { open: "" }, html("summary", {}, `${table.caption} (${rows.length} row${rows.length > 1 ? "s" : ""})`), grid(table.headings, table.numeric, rows));
  });
  for (const canvas of profile.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  profile.hidden = false;
  profile.replaceChildren(html("h2", {}, data.entities[entity] || "Forecasts"), ...tables.slice(0, 1), html("div", { class: "cards" }, ...figures), ...tables.slice(1));
  figures.forEach((figure, place) => drawChart(figure.querySelector("div"), fans[place]));
  if (fans.length > MOST_CARDS) profile.append(html("p", { class: "note" }, `The first ${MOST_CARDS} of ${fans.length} series. Choose any other above.`));
  if (!fans.length && data.series.length) profile.append(html("p", { class: "note" }, "There is no such forecast."));
  profile.scrollIntoView();
}

function offerLookup(data, remember) {
  const [entities, series, profile] = ["entity", "series", "profile"].map(id => document.getElementById(id));
  const several = data.entities.length > 1;
  const prompt = several ? "Look up an entity" : "Look up a series";
  series.append(new Option("All series", EVERY));
  data.series.forEach((about, place) => series.append(new Option(about.title, place)));
  data.entities.forEach((name, place) => entities.append(new Option(name, place)));
  (several ? entities : series).prepend(new Option(prompt, "", true, true));
  entities.hidden = !several;
  series.hidden = several;  // until there is an entity to narrow down
  document.getElementById("choices").hidden = false;

  function show() {
    profile.hidden = entities.value === "" || series.value === "";
    if (several) series.hidden = profile.hidden || data.series.length < 2;
    if (!profile.hidden) showProfile(data, profile, Number(entities.value), series.value);
  }
  // The address holds the choice, so that back, reload and a shared link keep it.
  function chosen() {
    show();
    const place = new URLSearchParams();
    if (!profile.hidden && several) place.set("entity", data.entities[entities.value]);
    if (!profile.hidden && (series.value !== EVERY || !several)) place.set("series", data.series[series.value]?.title ?? EVERY);
    remember(String(place));
  }
  const places = new Map(data.entities.map((name, place) => [name, place]));
  function follow() {
    const place = new URLSearchParams(location.hash.slice(1)), title = place.get("series");
    const which = data.series.findIndex(about => about.title === title);
    if (several) entities.value = places.get(place.get("entity")) ?? "";
    series.value = which >= 0 ? which : several || title === EVERY ? EVERY : "";
    show();
  }
  entities.onchange = series.onchange = chosen;
  for (const cell of document.querySelectorAll("td.entity")) {
    const name = cell.textContent;
    function onclick() {
      [entities.value, series.value] = [places.get(name), EVERY];
      chosen();
    }
    if (places.has(name)) cell.replaceChildren(Object.assign(html("button", {}, name), { onclick }));
  }
  addEventListener("popstate", follow);
  follow();
}
