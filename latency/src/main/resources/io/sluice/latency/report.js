"use strict";

const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#555555"];
const colorOf = (index) => PALETTE[index] ?? `hsl(${(index * 137) % 360} 55% 45%)`;
const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("runs").textContent).map((run, i) => ({ ...run, color: colorOf(i) }));

// The only way that text from a file enters the page.
function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function addName(parent, tag, run) {
  const element = add(parent, tag);
  add(element, "span", "", "swatch").style.background = run.color;
  element.append(run.name);
}

function scaled(value, units) {
  if (value == null) return "";
  const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return Number((value / 1000 ** step).toPrecision(3)) + units[step];
}
const time = (nanos) => scaled(nanos, [" ns", " µs", " ms", " s"]);
const rate = (perSecond) => scaled(perSecond, ["/s", "k/s", "M/s", "G/s"]);
const count = (number) => number.toLocaleString("en-US");
const percentile = (nines) => "p" + Number((100 - 100 / 10 ** nines).toFixed(Math.max(0, Math.ceil(nines) - 1)));

// Each line is {label, color, solid, dashed}; the last two are lists of [x, nanoseconds].
function plot(id, lines, x) {
  const parent = byId(id);
  const drawn = lines.filter((line) => line.solid.length + line.dashed.length > 0);
  if (drawn.length === 0) {
    add(parent, "p", "None of these runs has anything to draw here.");
    return;
  }
  const columns = (points) => [points.map((p) => p[0]), points.map((p) => Math.max(1, p[1]))];
  const value = (_, nanos) => time(nanos);
  const size = () => ({ width: parent.clientWidth, height: 360 });
  const grid = { stroke: "#eef0f4", width: 1 };
  const chart = new uPlot(
    {
      ...size(),
      padding: [12, 28, 0, 0],
      scales: { x: { time: false, distr: x.log ? 3 : 1 }, y: { distr: 3 } },
      axes: [
        { grid, space: 70, ...x.axis, values: (_, ticks) => ticks.map((t) => (t == null ? "" : x.format(t))) },
        { grid, size: 70, values: (_, ticks) => ticks.map(time) },
      ],
      series: [
        { label: x.label, value: (_, at) => (at == null ? "" : x.format(at)) },
        ...drawn.flatMap(({ label, color }) => {
          const style = { label, value, stroke: color, spanGaps: true };
          return [
            { ...style, width: 2, points: { show: x.points, size: x.log ? 7 : 4, fill: color } },
            { ...style, width: 1, dash: [4, 4], class: "companion", points: { show: x.log === true } },
          ];
        }),
      ],
      hooks: {
        setSeries: [(u, i, { show }) => i % 2 === 1 && show !== undefined && u.setSeries(i + 1, { show })],
      },
    },
    uPlot.join(drawn.flatMap((line) => [columns(line.solid), columns(line.dashed)])),
    parent,
  );
  addEventListener("resize", () => chart.setSize(size()));
}

function showSummary() {
  const body = add(byId("summary"), "tbody");
  for (const run of runs) {
    const row = add(body, "tr");
    addName(row, "td", run);
    add(row, "td", run.measured?.load);
    add(row, "td", rate(run.measured?.achieved));
    add(row, "td", count(run.samples));
    for (const { nanos, sure } of run.table) {
      add(row, "td", run.samples ? time(nanos) + (sure ? "" : "*") : "", sure ? "" : "unsure");
    }
    for (const problem of run.measured?.problems ?? []) {
      add(add(body, "tr"), "td", "Invalid: " + problem, "invalid").colSpan = row.cells.length;
    }
  }
}

function plotPercentiles() {
  const lines = runs.map(({ name, color, curve }) => {
    const points = curve.map((p) => [Number((2 - Math.log10(100 - p.percentile)).toFixed(2)), p.nanos]);
    const sure = curve.filter((p) => p.sure).length;
    return { label: name, color, solid: points.slice(0, sure), dashed: points.slice(Math.max(0, sure - 1)) };
  });
  plot("percentiles", lines, { label: "Percentile", format: percentile, axis: { incrs: [1, 2, 5] }, points: false });
}

function plotTime() {
  const lines = runs.map(({ name, color, moments }) => ({
    label: name,
    color,
    solid: moments.map((m) => [m.seconds, m.p99]),
    dashed: moments.map((m) => [m.seconds, m.max]),
  }));
  plot("time", lines, { label: "Time", format: (s) => Number(s.toFixed(3)) + " s", points: true });
}

function plotRates() {
  const families = new Map();
  for (const run of runs.filter((r) => r.measured?.rate > 0 && r.measured.problems.length === 0)) {
    families.set(run.measured.family, [...(families.get(run.measured.family) ?? []), run]);
  }
  const lines = [...families].map(([family, members]) => {
    members.sort((a, b) => a.measured.rate - b.measured.rate);
    const at = (p) => {
      const worst = new Map();
      for (const { table, measured } of members) {
        const { nanos, sure } = table.find((t) => t.percentile === p);
        if (sure) worst.set(measured.rate, Math.max(nanos, worst.get(measured.rate) ?? 0));
      }
      return [...worst];
    };
    return { label: family || "p99", color: members[0].color, solid: at(99), dashed: at(50) };
  });
  const axis = { filter: (_, ticks) => ticks.map((t) => (/^[125]e/.test(t.toExponential()) ? t : null)) };
  plot("rates", lines, { label: "Rate", format: rate, axis, log: true, points: true });
}

function showCauses() {
  const blamed = runs.filter((run) => run.measured?.causes.length > 0);
  if (blamed.length === 0) add(byId("causes"), "p", "None of these runs recorded causes.");
  for (const run of blamed) {
    addName(byId("causes"), "h3", run);
    const table = add(byId("causes"), "table");
    const total = run.measured.causes.reduce((sum, share) => sum + share.requests, 0);
    for (const { cause, requests, worst, explained } of run.measured.causes) {
      const row = add(table, "tr");
      add(row, "td", cause);
      const bar = add(add(row, "td"), "div", "", "bar");
      Object.assign(bar.style, { width: (100 * requests) / total + "%", background: run.color });
      add(row, "td", count(requests) + " of " + count(total));
      add(row, "td", "worst " + time(worst) + (explained ? ", of which it explains " + time(explained) : ""));
    }
  }
}

function showFacts() {
  for (const run of runs) {
    const details = add(byId("facts"), "details");
    details.open = runs.length === 1;
    addName(details, "summary", run);
    const list = add(details, "dl");
    for (const [name, value] of Object.entries(run.facts)) {
      add(list, "dt", name);
      add(list, "dd", value);
    }
  }
}

showSummary();
plotPercentiles();
plotTime();
plotRates();
showCauses();
showFacts();
