// What `weft pauses --json` writes, and the page reads. `at_ns` counts from the start of a run's measured time.

interface PausesReport {
  subject: string;
  delay_name: 'Request latency'|'Hiccups';
  processors: number;
  budget_ns: number|null;
  noise: Distribution;
  runs: Run[];
}

interface Run {
  label: string;
  vm: 'Weft'|'HotSpot';
  collector: string;
  status: number;
  gap: string;  // Why the figures are incomplete, or empty.
  measured_ns: number;
  requests_per_second: number|null;
  share_not_held_up: number;
  collector_cpu_ns: number;
  process_cpu_ns: number;
  other_cpu_ns: number;
  peak_rss_bytes: number;
  delays: Distribution;
  pauses: Distribution;
  pauses_by_kind: Partial<Record<PauseKind, Distribution>>;  // Without those that the VM does not record.
  causes: {cause: string, count: number, total_ns: number, max_ns: number}[];
  worst: DetailedPause[];
  minimum_utilisation: {window_ns: number, share: number}[];
  // The extremes of each slot of time, in a few hundred slots.
  timeline: {
    pauses: Pause[],
    delays: {at_ns: number, ns: number}[],
    heap: {at_ns: number, used_bytes: number, committed_bytes: number}[],
    regions: RegionMap[],
  };
}

interface Distribution {
  count: number;
  p50_ns: number;
  p99_ns: number;
  p999_ns: number;
  max_ns: number;
  curve: {one_in: number, ns: number}[];  // One in 100 is p99.
}

type PauseKind = 'safepoint'|'handshake'|'stall'|'assist';

interface Pause {
  kind: PauseKind;
  at_ns: number;
  ns: number;
  cause: string;
  thread: string;  // Empty for a safepoint, and for a pause of under 20 microseconds.
}

interface DetailedPause extends Pause {
  phases: {name: string, ns: number}[];
  late: {thread: string, ns: number, frames: string[]}|null;
}

interface RegionMap {
  at_ns: number;
  cell_bytes: number;
  cells: string;  // From the heap's bottom: Eden, Survivor, Old, Humongous, or '.' for free.
}

// Chart.js. Its own types are a module, which a page in one file cannot import.
declare const Chart: any;
