"use strict";
// One series' history and forecasts, as SVG. Text only ever goes in as text nodes.

const INK = "#1b1f24", GREY = "#5c6570", FAINT = "#e3e6ea";
const DASHES = ["", "7 2", "1.5 2", "7 2 1.5 2"];

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function formatter(options) {
  const [plain, extreme] = ["standard", "scientific"].map(notation => new Intl.NumberFormat("en", { notation, ...options }));
  return value => {
    const size = Math.abs(value);
    if (!size) return size === 0 ? "0" : "n/a";
    return Number.isFinite(size) ? (size < 1e-4 || size >= 1e15 ? extreme : plain).format(value) : "n/a";
  };
}
const number = formatter({ minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const tickText = formatter({ maximumSignificantDigits: 7 });

// With several periods a year, a path's years are the numbers of its months or quarters.
const dated = (year, periods) => `${periods[year % periods.length]} ${Math.floor(year / periods.length)}`.trim();

function ticks(low, high, most, finest = 0) {
  const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(finest, power * [1, 2, 5, 10].find(times => times * power >= rough));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step);
}

// A 95% band may run off the plot rather than flatten all the rest.
function extent(core, outer) {
  const [least, most] = [Math.min(...core), Math.max(...core)], spread = most - least;
  const low = Math.max(Math.min(least, ...outer), least - spread), high = Math.min(Math.max(most, ...outer), most + spread);
  const margin = 0.05 * (high - low > 1e-6 * Math.abs(high) ? high - low : Math.abs(high) || 1);
  return [low >= 0 && low < 0.2 * high ? 0 : low - margin, high + margin];
}

// Each path is {label, place, points}, and a point is [year, value] or [year, forecast, lo80, hi80, lo95, hi95].
function drawFan({ label, zones, observed, since, forecasts, lines, goals }, width, { colours, closeUp, periods }) {
  const latest = observed.at(-1);
  if (latest && !zones.length && (goals.length || forecasts.length > 1)) {
    observed = observed.filter(([year]) => year >= latest[0] - Math.max(closeUp, 2 * forecasts[0].points.length));
  }
  const points = [...observed, ...since, ...[...forecasts, ...lines, ...goals].flatMap(path => path.points)];
  const numbers = (from, to) => points.flatMap(point => point.slice(from, to)).filter(Number.isFinite);
  const [low, high] = extent(numbers(1, 4), numbers(4, 6)), years = numbers(0, 1);
  const [first, last] = [Math.min(...years) - 0.3, Math.max(...years) + 0.3];
  const levels = ticks(low, high, 7), height = Math.min(0.58 * width, 300), bottom = height - 20;
  const left = 8 + 6.4 * Math.max(...levels.map(level => tickText(level).length));
  const right = width - 8 - 6 * forecasts.length;
  const x = year => left + ((year - first) / (last - first)) * (right - left);
  const y = value => bottom - ((Math.min(Math.max(value, low), high) - low) / (high - low)) * (bottom - 6);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  const legend = html("div", { class: "legend" });
  const key = (text, sample) => legend.append(html("span", {}, svg("svg", {}, sample), text));
  const dot = (cx, cy, look) => svg("circle", { cx, cy, r: 3, ...look });
  const stroke = (d, look) => svg("path", { d, fill: "none", "stroke-width": 1.8, ...look });
  const through = (path, column = 1) => path.map(point => `${x(point[0])},${y(point[column])}`).join(" ");
  const styleOf = place => ({ stroke: colours[place % colours.length], "stroke-dasharray": DASHES[place % DASHES.length] });
  function line(text, path, look) {
    plot.append(path.length > 1 ? stroke(`M${through(path)}`, look) : dot(x(path[0][0]), y(path[0][1]), { fill: look.stroke }));
    key(text, stroke("M0,5H22", look));
  }

  zones.forEach(([name, from, to], place) => {
    const top = y(to), tall = y(from) - top;
    if (place % 2) plot.append(svg("rect", { x: left, y: top, width: right - left, height: tall, fill: "#f0f1f3" }));
    if (tall > 13) plot.append(svg("text", { x: left + 4, y: top + 11, fill: GREY }, name));
  });
  for (const level of levels) {
    if (!zones.length) plot.append(stroke(`M${left},${y(level)}H${right}`, { stroke: FAINT, "stroke-width": 1 }));
    plot.append(svg("text", { x: left - 5, y: y(level) + 4, "text-anchor": "end" }, tickText(level)));
  }
  const perYear = periods.length;
  for (const year of ticks(first / perYear, last / perYear, width / 55, 1).map(tick => tick * perYear)) {
    plot.append(stroke(`M${x(year)},${bottom}v4`, { stroke: GREY, "stroke-width": 0.8 }));
    plot.append(svg("text", { x: x(year), y: height - 4, "text-anchor": "middle" }, dated(year, periods)));
  }
  plot.append(stroke(`M${left},6V${bottom}H${right}`, { stroke: GREY, "stroke-width": 0.8 }));

  if (latest) line("Observed", observed, { stroke: INK });
  for (const { label: name, place, points: ahead } of forecasts) {
    const joins = latest?.[0] === ahead[0][0] - 1;
    const path = joins ? [[latest[0], ...Array(5).fill(latest[1])], ...ahead] : ahead;
    for (const [level, column] of place ? [] : [[95, 4], [80, 2]]) {
      const band = path.filter(point => point[column] <= point[column + 1]);
      if (!band.some(point => point[column] < point[column + 1])) continue;
      const look = { fill: colours[0], opacity: level === 80 ? 0.2 : 0.14 };
      plot.append(svg("polygon", { points: `${through(band, column)} ${through([...band].reverse(), column + 1)}`, ...look }));
      key(`${level}% range`, svg("rect", { width: 22, height: 10, ...look, opacity: level === 80 ? 0.31 : 0.14 }));
    }
    line(name, path, styleOf(place));
    const [year, , from, to] = ahead.at(-1);
    if (place && from < to) plot.append(stroke(`M${x(year) + 6 * place},${y(from)}V${y(to)}`, { stroke: styleOf(place).stroke }));
  }
  lines.forEach((path, place) => line(path.label, path.points, { ...styleOf(forecasts.length + place), "stroke-width": 1.2 }));
  const hollow = { fill: "#fff", stroke: INK };
  plot.append(...since.map(([year, value]) => dot(x(year), y(value), hollow)));
  if (since.length) key("Observed since", dot(11, 5, hollow));
  for (const { label: name, points: [[year, value]] } of goals) {
    const start = latest && latest[0] < year - 1 ? x(latest[0]) : left;
    plot.append(stroke(`M${start},${y(value)}H${x(year)}`, { stroke: INK, "stroke-width": 1, "stroke-dasharray": "1 3" }));
    plot.append(dot(x(year), y(value), { r: 4 }));
    key(`${name}: ${number(value)} in ${year}`, dot(11, 5, { r: 4 }));
  }
  return [plot, legend];
}

