// The fields of /status.json that the page reads. `nqueens_common::status` defines them.

export interface Status {
  n: number;
  plan: string;
  part: boolean;
  count: string | null;
  progress: number;
  seconds_left: number | null;
  seconds_left_range: Interval | null;
  cpu_seconds: number;
  cpu_seconds_in_hand: number;
  cpu_seconds_in_hand_by_worker: Record<string, number>;
  cpu_seconds_left: number | null;
  cpu_seconds_left_range: Interval | null;
  verified_units: number;
  units: { total: number; done: number; leased: number; unverified: number; disputed: number };
  projection: { total: number; error: number } | null;
  waiting_for: string | null;
  disputes: { unit: number; claims: { worker: string; count: string }[] }[];
  convictions: { name: string; cause: string }[];
  troubled_units: number[];
  workers: Worker[];
  map: string;
  throughput: Throughput[];
}

export interface Interval {
  low: number;
  high: number;
}

export interface Worker {
  id: string;
  name: string;
  kernel: string;
  threads: number | null;
  state: string;
  build: string;
  seconds_since_heard: number | null;
  units: number;
  cpu_seconds: number;
  units_per_second: number | null;
}

export interface Throughput {
  seconds: number;
  units_per_second: number;
  cores: number;
}
