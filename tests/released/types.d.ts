export type Gpu = "a306" | "a330" | "a420" | "a530" | "a618" | "a630" | "a660" | "a730" | "a740" | "a750";

export type Stage = "vertex" | "tess_ctrl" | "tess_eval" | "geometry" | "fragment" | "compute";

/** As the command line's options of the same names. */
export interface Options {
  /** `a630` by default. */
  gpu?: Gpu;
  /** Fields of the variant key, such as `ucp_enables`. */
  key?: Record<string, number>;
  /** Flags as in Mesa's `IR3_SHADER_DEBUG`, such as `nopreamble`. */
  debug?: string[];
  /** Optional passes to leave out. */
  skip?: string[];
  effort?: "fast" | "best";
  /** Which shader of a log, by its `number`. */
  shader?: number;
  /** What the text leaves out, as JSON text. */
  facts?: string;
}

export interface RunOptions {
  /** As JSON text, in which `1` is an integer and `1.0` a float. Samples by default. */
  inputs?: string;
  seed?: number;
  edge_values?: boolean;
  /** The code on the emulator, which is the default, or the NIR on the interpreter. */
  engine?: "emu" | "nir";
  /** Code to run in the place of the compiler's. */
  listing?: string;
  /** The cycles after which a run is stopped. */
  budget?: number;
  latencies?: Record<string, number>;
}

/** What is thrown when an input is refused. Lines and columns count from 1; 0 is no place. */
export interface Refusal extends Error {
  kind: "source" | "listing" | "inputs" | "facts" | "options" | "link";
  cause: string;
  line: number;
  column: number;
}

export interface ShaderEntry {
  number: number;
  stage: Stage;
  name: string;
  /** The driver made it for its own use. */
  internal: boolean;
  has_listing: boolean;
  /** The GPU that the log seems to be from. */
  gpu: Gpu | null;
}

export interface View {
  text: string;
  /** For each line, the lines of the earlier views that it comes from, and why it has a nop or a sync flag. */
  lines: { source: number[]; final_nir: number[]; ir3: number[]; why: string | null }[];
}

export interface Compiled {
  stage: Stage;
  final_nir: View;
  ir3: View;
  /** The listing, in Mesa's grammar. */
  scheduled: View;
  /** The words, each as `hhhhhhhh_llllllll`. */
  hex: string[];
  /** Counted as Mesa counts them: `instrs`, `nops`, `full_regs`, `max_waves` and so on. */
  stats: Record<string, number>;
  /** What a driver needs besides the listing. */
  variant: Record<string, number>;
  constant_data: number[];
  /** What was ignored or assumed. */
  notes: { line: number; message: string }[];
}

/** Four 32-bit words for each slot; `null` was never written. */
export type Slots = Record<string, (number | null)[]>;

export interface Contents {
  index: number;
  set: number | null;
  data: number[];
}

export interface RunReport {
  outputs: Slots;
  /** What a tessellation control or geometry shader emitted. */
  vertices: Slots[];
  /** The SSBOs. */
  buffers: Contents[];
  images: Contents[];
  discarded: boolean;
  cycles: number;
  issue_slots: number;
  preamble_cycles: number;
  hazards: { line: number; message: string }[];
  warnings: string[];
}

export interface Finding {
  line: number;
  /** Otherwise it is only a note. */
  is_hazard: boolean;
  related_line: number | null;
  message: string;
}

export type Verdict = "match" | "mismatch" | "hazard" | "not_compared";

export interface Verification {
  verdict: Verdict;
  /** One for each set of inputs. After a failure, `cause` names the suspect, and `inputs` is JSON text. */
  trials: { name: string; verdict: Verdict; grounds: string; cause: string | null; inputs: string | null }[];
  hazards: Finding[];
}
