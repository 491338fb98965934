// The ways in which a lever can state a series. Each reads and writes an assumption of a study file.
//
// `read` gives the slider's value, or undefined if the assumption has another form. `write` gives the keys
// for a value and a year. `range` gives the slider's ends and step, and where it rests on the trend.

const percent = text => typeof text === "string" ? parseFloat(text) : undefined;
const rounded = value => Number(value.toPrecision(12));

// From `low` to at least `high`, in about a hundred round steps.
function scale(low, high, rest) {
  const step = 10 ** Math.floor(Math.log10((high - low || 1) / 50));
  return { min: rounded(Math.floor(low / step) * step), max: rounded(Math.ceil(high / step) * step), step, rest };
}

function levels(lever) {
  const reach = Math.max(2.5 * Math.abs(lever.trend), 2 * Math.abs(lever.latest), lever.size / 2) || 100;
  return scale(lever.low ?? -reach, lever.high ?? reach, lever.trend);
}

const level = (key, label) => ({
  label, unit: lever => lever.unit, year: "in", isAbsolute: true, range: levels,
  read: stated => stated.at_least === undefined ? stated[key] : undefined,
  write: (value, year) => ({ [key]: value, in: year }),
});

export const FORMS = {
  ends: {
    label: "Ends in", unit: () => "", replaces: true,
    range: (lever, horizon) => ({ min: lever.latest_year + 1, max: horizon + 1, step: 1, rest: horizon + 1, restsAtEnd: true }),
    read: stated => stated.reaches === 0 ? stated.in : undefined,
    write: value => ({ reaches: 0, in: value }),
  },
  switches: {
    label: "Goes electric", unit: () => "%", year: "by",
    range: () => ({ min: 0, max: 100, step: 1, rest: 0 }),
    read: stated => stated.switches_to && percent(stated.below_trend),
    // A heat pump or an electric car needs about three tenths of the energy of what it replaces.
    write: (value, year, lever, stated) => ({ below_trend: `${value}%`, in: year, switches_to: stated.switches_to ?? { [lever.power]: 0.3 } }),
  },
  versus: {
    label: "Against trend", unit: () => "%", year: "by",
    range: () => ({ min: -100, max: 200, step: 5, rest: 0 }),
    read: stated => stated.below_trend ? -percent(stated.below_trend) : percent(stated.above_trend),
    write: (value, year) => ({ above_trend: value >= 0 ? `${value}%` : undefined, below_trend: value < 0 ? `${-value}%` : undefined, in: year }),
  },
  growth: {
    label: "Grows by", unit: () => "% a year",
    range: lever => {
      const rest = 100 * ((lever.trend / lever.latest) ** (1 / (lever.trend_year - lever.latest_year)) - 1) || 0;
      return { min: Math.max(Math.min(-5, Math.floor(2 * rest)), -50), max: Math.min(Math.max(8, Math.ceil(2 * rest)), 100), step: 0.1, rest };
    },
    read: stated => stated.peaks ? undefined : percent(stated.growth),
    write: value => ({ growth: `${value}%` }),
  },
  reaches: level("reaches", "Reaches"),
  at_most: level("at_most", "At most"),
  adds: {
    label: "Adds", unit: lever => lever.unit, year: "from", isAbsolute: true,
    range: lever => scale(0, Math.abs(lever.size) / 4 || 100, 0),
    read: ({ adds = {} }) => Object.keys(adds).length === 1 ? Object.values(adds).find(each => typeof each === "number") : undefined,
    write: (value, year) => ({ adds: { [year]: value } }),
  },
};

export const yearOf = stated => stated.in ?? (Number(Object.keys(stated.adds ?? {})[0]) || undefined);
