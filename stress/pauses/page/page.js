// Cool for Weft's collectors and warm for HotSpot's.
const RUN_COLOURS = {
  Weft: ['#1f63c6', '#0fa3a3', '#6b4fd0', '#3c8a3f'],
  HotSpot: ['#d9412f', '#eda120', '#c2549a', '#8a5a34'],
};

/** @type {(values: Distribution) => string[]} */
function quantileCells({count, p50_ns, p99_ns, p999_ns, max_ns}) {
  return [p50_ns, p99_ns, p999_ns, max_ns].map(ns => count > 0 ? millis(ns) : '–');
}

/** @type {(run: Run) => string[]} */
function summaryCells(run) {
  return [
    ...quantileCells(run.delays),
    String(run.pauses.count),
    ...quantileCells(run.pauses),
    run.requests_per_second?.toFixed(0) ?? '–',
    run.measured_ns > 0 ? `${(100 * run.share_not_held_up).toFixed(2)}%` : '–',
    ...[run.collector_cpu_ns, run.process_cpu_ns, run.other_cpu_ns].map(seconds),
    `${Math.floor(run.peak_rss_bytes / MEBIBYTE)} MiB`,
  ];
}

/** @type {(report: PausesReport, styles: Style[], noise: Style[]) => void} */
function fillSummary(report, styles, noise) {
  /** @type {(text: string, columns: number) => HTMLElement} */
  const group = (text, columns) => Object.assign(element('th', '', text), {colSpan: columns});
  /** @type {(style: Style, cells: string[]) => HTMLElement} */
  const row = ({name, colour}, cells) =>
      element('tr', '', element('td', '', swatch(colour), name), ...cells.map(cell => element('td', '', cell)));
  const quantiles = ['p50', 'p99', 'p99.9', 'max'];
  const headings = [
    '', ...quantiles, 'count', ...quantiles, 'requests/s', 'not held up', 'collector', 'process', 'others', 'peak RSS'
  ];
  part('summary').append(
      element(
          'tr', '', element('th', ''), group(`${report.delay_name}, ms`, 4), group('Pauses, ms', 5),
          group('Throughput', 2), group('CPU', 3)),
      element('tr', '', ...headings.map(text => element('th', '', text))),
      ...report.runs.map((run, i) => row(styles[i], summaryCells(run))),
      ...noise.map(style => row(style, [...quantileCells(report.noise), ...Array(11).fill('')])));
}

/** @type {(run: Run, budget: number|null) => string[]} */
function problemsOf(run, budget) {
  const overBudget =
      Object.entries(run.pauses_by_kind)
          .filter(([, values]) => budget !== null && run.vm === 'Weft' && values.p999_ns > budget)
          .map(([kind, values]) => `p99.9 of the ${kind}s is ${millis(values.p999_ns)} ms, over the budget`);
  return [run.status === 0 ? '' : `the program ended with status ${run.status}`, run.gap, ...overBudget].filter(
      Boolean);
}

/** @type {(pause: DetailedPause) => Content[]} */
function worstPauseCells({ns, at_ns, kind, cause, thread, phases, late}) {
  const notable = phases.filter(phase => phase.ns >= ns / 100);
  const lateness =
      late ? [`${late.thread}, after ${millis(late.ns)} ms`, ...late.frames.map(f => element('div', 'frame', f))] : [];
  return [
    millis(ns),
    seconds(at_ns),
    element('div', '', cause, element('div', 'note', KIND_STYLES[kind].name + (thread && ` of ${thread}`))),
    element('div', '', ...notable.map(phase => element('div', '', `${millis(phase.ns)} ${phase.name}`))),
    element('div', '', ...lateness),
  ];
}

/** @type {(run: Run) => void} */
function addPauseTables(run) {
  if (run.pauses.count === 0) {
    for (const section of ['causes', 'worst']) addCard(section, run.label, element('p', 'note', 'There was no pause.'));
    return;
  }
  const causes = [...run.causes].sort((a, b) => b.total_ns - a.total_ns);
  const rows =
      causes.map(({total_ns, count, max_ns, cause}) => [millis(total_ns), String(count), millis(max_ns), cause]);
  addCard('causes', run.label, table(['total ms', 'count', 'max ms', 'cause'], 3, rows));
  addCard(
      'worst', run.label,
      table(['ms', 'at', 'cause', 'phases, ms', 'last thread to stop'], 2, run.worst.map(worstPauseCells)));
}

/** @type {(report: PausesReport) => void} */
function showReport(report) {
  const {runs} = report;
  const styles = runs.map(run => {
    return {name: run.label, colour: RUN_COLOURS[run.vm][runs.filter(other => other.vm === run.vm).indexOf(run)]};
  });
  const noise = report.noise.count > 0 ? [{name: 'Machine\'s noise', colour: NOISE_COLOUR}] : [];

  part('subject').append(`${report.subject}, on ${report.processors} processor${report.processors === 1 ? '' : 's'}`);
  for (const run of runs) {
    part('problems')
        .append(...problemsOf(run, report.budget_ns).map(text => element('p', 'problem', `${run.label}: ${text}`)));
    addPauseTables(run);
  }
  fillSummary(report, styles, noise);

  fillLegend('run-legend', [...styles, ...noise]);
  addPercentileChart(report.delay_name, [
    ...runs.map((run, i) => ({...styles[i], values: run.delays})),
    ...noise.map(style => ({...style, values: report.noise})),
  ]);
  addPercentileChart('Pauses', runs.map((run, i) => ({...styles[i], values: run.pauses})));
  addUtilisationChart(runs, styles);

  fillLegend('timeline-legend', [
    ...Object.values(KIND_STYLES),
    {name: `${report.delay_name}, the worst at that time`, colour: DELAY_COLOUR},
    {name: 'Heap in use', colour: HEAP_COLOUR},
  ]);
  addTimelines(report);
  fillLegend('region-legend', Object.values(REGION_STYLES));
  addRegionMaps(report);
}

showReport(JSON.parse(part('report').textContent ?? ''));
