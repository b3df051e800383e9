/** @typedef {{name: string, colour: string}} Style */
/** @typedef {{x: number, y: number, tip: string|string[]}} Point */

/** @type {Record<PauseKind, Style>} */
const KIND_STYLES = {
  safepoint: {name: 'Safepoint', colour: '#24406b'},
  handshake: {name: 'Handshake', colour: '#1a9e77'},
  stall: {name: 'Allocation stall', colour: '#d62728'},
  assist: {name: 'Assist', colour: '#a05cc8'},
};
/** @type {Record<string, Style>} */
const REGION_STYLES = {
  'E': {name: 'Eden', colour: '#8fd19e'},
  'S': {name: 'Survivor', colour: '#f2c14e'},
  'O': {name: 'Old', colour: '#4a78b5'},
  'H': {name: 'Humongous', colour: '#b0589c'},
  '.': {name: 'Free', colour: '#eef0f3'},
};
const DELAY_COLOUR = '#f0973a', HEAP_COLOUR = '#d9e1ec', NOISE_COLOUR = '#98a1ad';
// A logarithmic axis has no zero.
const SHORTEST_MILLIS = 0.001;

Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, color: '#56606d', borderColor: '#e9ecf0'});
Chart.defaults.font.family = 'system-ui, sans-serif';
Chart.defaults.font.size = 11;

/** @type {(ns: number) => number} */
const plottedMillis = ns => Math.max(ns / 1e6, SHORTEST_MILLIS);

/** @type {(title: string, settings?: object) => object} */
const axis = (title, settings) => ({type: 'linear', title: {display: true, text: title, padding: 0}, ...settings});

/**
 * With a tick at each power of ten, and wide enough for `values`.
 * @type {(title: string, values: number[], label?: (value: number) => string) => object}
 */
function logAxis(title, values, label = String) {
  const low = Math.floor(Math.log10(Math.min(1, ...values))), high = Math.ceil(Math.log10(Math.max(1.1, ...values)));
  const ticks = Array.from({length: high - low + 1}, (_, i) => ({value: Number(`1e${low + i}`)}));
  return axis(title, {
    type: 'logarithmic',
    min: ticks[0].value,
    max: ticks[ticks.length - 1].value,
    afterBuildTicks: (/** @type {any} */ scale) => scale.ticks = ticks.filter(tick => tick.value <= scale.max),
    ticks: {callback: label, maxRotation: 0},
  });
}

/**
 * The same, ending where the curves do.
 * @type {(title: string, points: Point[], label?: (value: number) => string) => object}
 */
function logAxisUnder(title, points, label = String) {
  const values = points.map(point => point.x);
  return {...logAxis(title, values, label), max: Math.max(10, ...values)};
}

/** @type {(report: PausesReport) => object} */
function timeAxis(report) {
  const max = Math.max(0.001, ...report.runs.map(run => run.measured_ns / 1e9));
  return axis('seconds', {min: 0, max, ticks: {includeBounds: false, maxRotation: 0}});
}

/** @type {(colour: string, data: Point[], settings?: object) => object} */
const line = (colour, data, settings) =>
    ({data, showLine: true, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: 0, ...settings});

/** @type {(section: string, title: string, scales: object, datasets: object[], plugins?: object[]) => void} */
function addChart(section, title, scales, datasets, plugins = []) {
  const canvas = element('canvas', '');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', title);
  addCard(section, title, element('div', 'plot', canvas));
  const tooltip = {callbacks: {label: (/** @type {{raw: Point}} */ item) => item.raw.tip}};
  const options = {scales, interaction: {mode: 'nearest', intersect: false}, plugins: {legend: false, tooltip}};
  // A card has its width only when all those beside it are there.
  queueMicrotask(() => new Chart(canvas, {type: 'scatter', data: {datasets}, options, plugins}));
}

/** @type {(oneIn: number) => string} */
const percentile = oneIn => `${Number((100 - 100 / oneIn).toFixed(Math.ceil(Math.log10(oneIn))))}%`;

/** @type {(title: string, series: (Style & {values: Distribution})[]) => void} */
function addPercentileChart(title, series) {
  const curves = series.map(({name, values}) => values.curve.map(({one_in, ns}) => {
    return {x: one_in, y: plottedMillis(ns), tip: `${name}: ${millis(ns)} ms at ${percentile(one_in)}`};
  }));
  const points = curves.flat();
  const scales = {x: logAxisUnder('percentile', points, percentile), y: logAxis('ms', points.map(p => p.y))};
  addChart('curves', title, scales, series.map(({colour}, i) => {
    return line(
        colour, curves[i],
        {pointRadius: curves[i].length > 1 ? 0 : 3, borderDash: colour === NOISE_COLOUR ? [4, 3] : []});
  }));
}

/** @type {(runs: Run[], styles: Style[]) => void} */
function addUtilisationChart(runs, styles) {
  const curves = runs.map(run => run.minimum_utilisation.map(({window_ns, share}) => {
    const x = window_ns / 1e6, y = 100 * share;
    return {x, y, tip: `${run.label}: ${y.toFixed(1)}% of the worst ${x} ms`};
  }));
  const scales = {x: logAxisUnder('window, ms', curves.flat()), y: axis('% not held up', {min: 0, max: 100})};
  addChart(
      'curves', 'Minimum mutator utilisation', scales,
      curves.map((curve, i) => line(styles[i].colour, curve, {clip: 4})));
}

/** @type {(run: Run, kind: string) => Point[]} */
function pausePoints(run, kind) {
  return run.timeline.pauses.filter(pause => pause.kind === kind).map(pause => {
    const tip = [`${millis(pause.ns)} ms at ${seconds(pause.at_ns)}`, pause.cause, pause.thread].filter(Boolean);
    return {x: pause.at_ns / 1e9, y: plottedMillis(pause.ns), tip};
  });
}

/**
 * All on the same scales, so that they can be compared.
 * @type {(report: PausesReport) => void}
 */
function addTimelines(report) {
  const timelines = report.runs.map(run => run.timeline);
  const durations = timelines.flatMap(({pauses, delays}) => [...pauses, ...delays].map(({ns}) => plottedMillis(ns)));
  const suggestedMax = Math.max(1, ...timelines.flatMap(({heap}) => heap.map(sample => sample.used_bytes / MEBIBYTE)));
  for (const run of report.runs) {
    const dots = Object.entries(KIND_STYLES).map(([kind, {colour}]) => {
      return line(colour, pausePoints(run, kind), {showLine: false, pointRadius: 2.2, borderWidth: 0});
    });
    const delays = run.timeline.delays.map(({at_ns, ns}) => {
      return {x: at_ns / 1e9, y: plottedMillis(ns), tip: `${report.delay_name}: ${millis(ns)} ms`};
    });
    const heap = run.timeline.heap.map(({at_ns, used_bytes}) => {
      return {x: at_ns / 1e9, y: used_bytes / MEBIBYTE, tip: `Heap: ${Math.round(used_bytes / MEBIBYTE)} MiB`};
    });
    const scales = {
      x: timeAxis(report),
      y: {...logAxis('ms', durations), grid: {z: 1, color: '#1d253012'}},
      heap: axis('heap, MiB', {position: 'right', min: 0, suggestedMax, grid: {display: false}}),
    };
    addChart('timelines', run.label, scales, [
      ...dots,
      line(DELAY_COLOUR, delays, {borderWidth: 1}),
      line(HEAP_COLOUR, heap, {yAxisID: 'heap', fill: 'origin', borderWidth: 1}),
    ]);
  }
}

/**
 * Each map is a column, which reaches halfway to those beside it.
 * @type {(chart: any, maps: RegionMap[]) => void}
 */
function paintRegions({ctx, scales: {x, y}}, maps) {
  /** @type {(i: number, j: number) => number} */
  const edge = (i, j) => Math.round(x.getPixelForValue((maps[i].at_ns + (maps[j] ?? maps[i]).at_ns) / 2e9));
  maps.forEach(({cells, cell_bytes}, i) => {
    const left = edge(i, i - 1), width = Math.max(edge(i, i + 1) - left, maps.length > 1 ? 1 : 6);
    /** @type {(cell: number) => number} */
    const level = cell => Math.round(y.getPixelForValue(cell * cell_bytes / MEBIBYTE));
    [...cells].forEach((letter, cell) => {
      ctx.fillStyle = REGION_STYLES[letter].colour;
      ctx.fillRect(left, level(cell + 1), width, level(cell) - level(cell + 1));
    });
  });
}

/**
 * HotSpot's log has none.
 * @type {(report: PausesReport) => void}
 */
function addRegionMaps(report) {
  for (const {label, timeline: {regions}} of report.runs.filter(run => run.vm === 'Weft')) {
    if (regions.length === 0) {
      addCard('regions', label, element('p', 'note', 'There was no collection.'));
      continue;
    }
    const max = Math.max(...regions.map(map => map.cells.length * map.cell_bytes / MEBIBYTE));
    const scales = {x: timeAxis(report), y: axis('address, MiB', {min: 0, max, ticks: {includeBounds: false}})};
    const painter = {id: 'regions', afterDatasetsDraw: (/** @type {any} */ chart) => paintRegions(chart, regions)};
    addChart('regions', label, scales, [], [painter]);
  }
}
