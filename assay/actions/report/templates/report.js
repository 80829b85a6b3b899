"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const formatter = (options) => new Intl.NumberFormat("en-US", options).format;
const plain = formatter({ maximumSignificantDigits: 10 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 4 });
const percent = formatter({ style: "percent", maximumFractionDigits: 2 });

// A page outlives the day that it describes.
function showAge(made) {
  const hours = Math.floor((Date.now() - Date.parse(made.dateTime)) / 3.6e6);
  const banner = document.getElementById("aged");
  banner.hidden = hours < 26;
  banner.querySelector("b").textContent = hours < 48 ? `${hours} hours` : `${Math.floor(hours / 24)} days`;
}

// One dataset is shown at a time: the one that the address points into.
function showDataset() {
  const target = document.getElementById(location.hash.slice(1));
  const datasets = all(".dataset");
  const chosen = target?.closest(".dataset") ?? datasets[0];
  for (const dataset of datasets) dataset.hidden = dataset !== chosen;
  return target;
}

function showLinked() {
  const target = showDataset();
  if (target?.matches("details")) target.open = true;
  fitTables();
  target?.scrollIntoView();
}

function textOf(item) {
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  const texts = [item.dataset.rules ?? ""];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  return (item.dataset.text ?? texts.join(" ")).toLowerCase();
}

function makeSearchable(list) {
  const items = all(".item", list);
  const texts = items.map(textOf);
  const [search, rule, footer] = ["input", "select", ".more"].map((s) => list.querySelector(s));
  const [status, limits, button] = ["span", ".limits", "button"].map((s) => footer.querySelector(s));
  const step = Number(list.dataset.step);
  let found = items;
  let applied;

  function show(limit) {
    const shown = new Set(found.slice(0, limit));
    for (const item of items) item.hidden = !shown.has(item);
    const isFiltered = Boolean(search?.value || rule?.value);
    status.textContent = !found.length
      ? (limits ? "Nothing on this page matches." : "Nothing matches.")
      : `Showing ${plain(shown.size)} of ${plain(found.length)}${isFiltered ? " that match" : ""}.`;
    if (limits) limits.hidden = !isFiltered;
    list.classList.toggle("filtered", isFiltered);
    button.hidden = shown.size === found.length;
    footer.hidden = items.length <= step && !isFiltered;
    button.onclick = () => {
      show(limit * 4);
      found[limit].tabIndex = -1;
      found[limit].focus({ preventScroll: true });
    };
    fitTables(list);
  }

  function filter() {
    const [text, name] = [search?.value ?? "", rule?.value ?? ""];
    if (applied === `${text}\n${name}`) return;
    applied = `${text}\n${name}`;
    const words = text.toLowerCase().split(/\s+/);
    found = items.filter((item, index) =>
      words.every((word) => texts[index].includes(word)) &&
      (!name || item.dataset.rules.split("|").includes(name)));
    show(step);
  }

  list.addEventListener("input", filter);
  // Going Back puts the controls as they were, with no input event.
  for (const event of ["pageshow", "popstate"]) addEventListener(event, () => setTimeout(filter));
  filter();
}

// A table that is wider than its frame shows each row as a card, so that no cell is out of sight.
function fitTables(root = document) {
  for (const table of all("table.data", root)) {
    const frame = table.parentElement;
    if (table.dataset.needs <= frame.clientWidth) table.classList.remove("cards");
    if (frame.scrollWidth > frame.clientWidth) {
      table.dataset.needs = frame.scrollWidth;
      table.classList.add("cards");
    }
  }
}

function labelCells(table) {
  const names = all("th", table).map((header) => header.textContent);
  for (const cell of all("td:not(.lead, [colspan])", table)) cell.dataset.label = names[cell.cellIndex];
}

function chartOptions(x, y, tooltip) {
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    plugins: { legend: { display: false }, tooltip: { displayColors: false, ...tooltip } },
    scales: {
      x: { grid: { display: false }, ...x, ticks: { maxRotation: 0, autoSkipPadding: 24, ...x.ticks } },
      y: { border: { display: false }, ...y },
    },
  };
}

// Labels stand between the bars, unless each bar is a single value.
function histogram({ values, edges, isDiscrete }) {
  const shift = isDiscrete ? 0 : 0.5;
  const title = ([{ dataIndex: at }]) =>
    (!edges.length ? "" : isDiscrete ? edges[at] : `${edges[at]} to under ${edges[at + 1]}`);
  const bars = {
    // A bin of one row in a million must still show, and an empty one must not.
    data: values.map((count, index) => ({ x: index + shift, y: count || null })),
    minBarLength: 2, maxBarThickness: 56, categoryPercentage: 1, barPercentage: 0.88,
    backgroundColor: colour("series"),
  };
  const afterBuildTicks = (axis) => {
    axis.ticks = (isDiscrete ? values : edges).map((_, value) => ({ value }));
  };
  const margin = Math.max(5 - values.length, 0) / 2;
  return {
    type: "bar",
    data: { datasets: [bars] },
    options: chartOptions(
      {
        type: "linear", offset: false, afterBuildTicks,
        min: shift - 0.5 - margin, max: values.length + shift - 0.5 + margin,
        ticks: { display: edges.length > 0, autoSkipPadding: 14, callback: (at) => edges[at] },
      },
      { ticks: { maxTicksLimit: 4, precision: 0, callback: compact } },
      { callbacks: { title, label: ({ raw }) => `Rows: ${plain(raw.y ?? 0)}` } },
    ),
  };
}

// The first expected ranges are very wide, and must not flatten the data.
function keepNear(axis, values) {
  if (values.length < 10) return;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = Math.max(0.3 * (most - least), 0.1 * Math.abs(most)) || 1;
  axis.max = Math.min(axis.max, most + room);
  if (axis.min !== 0) axis.min = Math.max(axis.min, least - room);
}

function timeline({ kind, name, values, low, high, marked, markName, held, isShare }, { days, files, gaps }) {
  const format = isShare ? percent : plain;
  const isCount = kind === "bar";
  const within = (value) => (value === null || !(isShare || isCount) ? value
    : isShare ? Math.min(Math.max(value, 0), 1) : Math.max(Math.round(value), 0));
  const marks = (indexes, style) => ({
    type: "line", showLine: false, clip: false, pointRadius: 6, pointHoverRadius: 6, ...style,
    data: values.map((value, index) => (indexes.includes(index) ? value : null)),
  });
  const edge = {
    type: "line", order: 3, borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, spanGaps: true,
    stepped: isCount && "middle",
  };
  const known = values.filter((value) => value !== null);
  const datasets = [
    {
      type: kind, data: values, order: 2, clip: false, spanGaps: true, maxBarThickness: 56,
      borderColor: colour("series"), backgroundColor: colour("series"),
      borderWidth: isCount ? 0 : 2, pointRadius: known.length <= 31 ? 3 : 0, borderJoinStyle: "round",
    },
    marks(marked, {
      pointStyle: "triangle", pointRadius: marked.length > 15 ? 4 : 7,
      backgroundColor: colour("bad"), borderColor: colour("card"),
    }),
    marks(held, { pointStyle: "rectRot", pointRadius: 10, pointHoverRadius: 10, backgroundColor: "transparent", borderColor: colour("text") }),
    { ...edge, data: low.map(within) },
    { ...edge, data: high.map(within), fill: "-1", backgroundColor: colour("band") },
    {
      type: "line", yAxisID: "foot", showLine: false, clip: false, data: days.map((_, at) => (gaps[at] ? 0 : null)),
      pointStyle: "crossRot", pointRadius: 6, pointHoverRadius: 6, borderWidth: 2, borderColor: colour("bad"),
    },
  ];
  const label = ({ dataIndex: at }) => (gaps[at] ? `Left out: ${gaps[at]}` : [
    `${name}: ${format(values[at])}`,
    low[at] != null && `Expected: ${format(within(low[at]))} to ${format(within(high[at]))}`,
    marked.includes(at) && markName,
    held.includes(at) && "Held",
  ].filter(Boolean));
  const options = chartOptions(
    { offset: true, ticks: { callback: (at) => (days.length > 200 ? days[at] : days[at].slice(0, -5)) } },
    {
      beginAtZero: isCount || (isShare && values.length < 3),
      max: isShare ? 1 : undefined,
      suggestedMin: isShare ? 0.99 : undefined,
      afterDataLimits: (axis) => keepNear(axis, known),
      ticks: { maxTicksLimit: 6, precision: isCount ? 0 : undefined, callback: isShare ? percent : compact },
    },
    {
      filter: (item) => [0, datasets.length - 1].includes(item.datasetIndex) && item.raw !== null,
      callbacks: { title: (items) => items.flatMap(({ dataIndex: at }) => [days[at], files[at]]), label },
    },
  );
  options.scales.foot = { axis: "y", display: false, min: 0, max: 1 };
  return { data: { labels: days, datasets }, options: { ...options, layout: { padding: { top: 8 } } } };
}

function draw(canvas) {
  Chart.defaults.color = colour("muted");
  Chart.defaults.borderColor = colour("line");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.getChart(canvas)?.destroy();
  const data = JSON.parse(canvas.dataset.chart);
  const axis = document.getElementById(canvas.dataset.axis);
  new Chart(canvas, axis ? timeline(data, JSON.parse(axis.textContent)) : histogram(data));
  canvas.dataset.drawn = "";
}

// Chart.js is a quarter of its size when packed. The page's policy allows only its exact text.
async function loadChartLibrary() {
  const packed = Uint8Array.from(atob(document.getElementById("chart-library").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const script = document.createElement("script");
  script.textContent = await new Response(stream).text();
  document.head.append(script);
}

// A wide dataset has hundreds of charts, so each is drawn once it is no longer hidden.
function drawCharts() {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      draw(target.firstElementChild);
    }
  }, { rootMargin: "10000px" });
  for (const frame of all(".chart")) observer.observe(frame);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => all("[data-drawn]").forEach(draw);
}

// Paper has no tabs to switch and is narrow, and a chart far down the page is not drawn yet.
function layOutForPaper() {
  for (const dataset of all(".dataset")) dataset.hidden = false;
  for (const table of all("table.rejected")) {
    table.dataset.needs ??= 0;
    table.classList.add("cards");
  }
  if (window.Chart) all("canvas:not([data-drawn])").filter((canvas) => canvas.checkVisibility()).forEach(draw);
}

document.body.classList.add("has-script");
all("#made").forEach(showAge);
all("table.data").forEach(labelCells);
all(".list").forEach(makeSearchable);
showLinked();
addEventListener("hashchange", showLinked);
addEventListener("resize", () => fitTables());
addEventListener("toggle", ({ target }) => fitTables(target), { capture: true });
addEventListener("beforeprint", layOutForPaper);
addEventListener("afterprint", () => {
  showDataset();
  fitTables();
});
loadChartLibrary().then(drawCharts);
