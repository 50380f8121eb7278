// From a report of the library to what a card says, and what it lights up on the net.

import { counted } from "./dom.js";
import { withArcs } from "./marks.js";
import { EMPTY, index, nodeCalled, wording } from "./net.js";

/** @import { Net, NodeKind } from "./net.js" */
/** @import { Script } from "./play.js" */

/**
 * @typedef {object} Result
 * @property {string} property
 * @property {"true" | "false" | "unknown"} verdict
 * @property {string} [reason]
 * @property {string} [value]
 * @property {string[]} [witness]
 * @property {number} [loop_start]
 * @property {Record<string, number>} [stuck]
 * @property {string[]} [transitions]
 */

/**
 * What the command of the same name prints with `--json`.
 * @typedef {object} Report
 * @property {Result[]} [results]
 * @property {Result["verdict"]} [verdict]
 * @property {string} [reason]
 * @property {{ weights: Record<string, number>, value?: string }[]} [place_semiflows]
 * @property {{ weights: Record<string, number> }[]} [transition_semiflows]
 * @property {{ places: string[], marked: boolean }[]} [siphons]
 * @property {{ places: string[], marked: boolean }[]} [traps]
 * @property {Record<string, string>} [throughput]
 * @property {Record<string, string>} [mean_tokens]
 */

/** @typedef {{ keys: number[], figures: Map<number, string> }} Light */
/** @typedef {{ text: string, light?: Light, run?: Script }} Row */
/** @typedef {{ tone: "good" | "bad" | "plain" | "unknown", headline: string, lists: [string, Row[]][] }} Answer */

/** How many invariants, siphons or traps are listed. */
const LISTED = 50;

/** The net that the report at hand is about, which may have been edited since. */
let net = EMPTY;

/**
 * @param {NodeKind} kind
 * @param {[string, string][]} entries names, each with the figure to show beside it or none
 * @returns {Light}
 */
function lightOn(kind, entries) {
  const found = entries.flatMap(([name, text]) => {
    const node = nodeCalled(net, kind, name);
    return node ? [/** @type {const} */ ([node.key, text])] : [];
  });
  return { keys: found.map(([key]) => key), figures: new Map(found.filter(([, text]) => text)) };
}

/** @type {(kind: NodeKind, names: string[]) => Light} */
const lightNames = (kind, names) =>
  lightOn(
    kind,
    names.map((name) => [name, ""]),
  );
/** @type {(kind: NodeKind, names: string[]) => string} */
const listed = (kind, names) =>
  names
    .slice(0, 12)
    .map((it) => wording(net, kind, it))
    .join(", ") + (names.length > 12 ? ", …" : "");
/** @type {(reason?: string) => Answer} */
const unknown = (reason) => ({ tone: "unknown", headline: `Unknown, because ${reason}`, lists: [] });

/**
 * The row for a result's run, if it has one.
 * @param {Result} result
 * @param {string} title
 * @returns {Row[]}
 */
function runRows({ witness: steps, loop_start: loopStart }, title) {
  if (!steps) return [];
  const numbers = Map.groupBy(steps.keys(), (at) => nodeCalled(net, "transition", steps[at])?.name ?? "");
  /** @param {number[]} all */
  const figure = (all) =>
    all
      .slice(0, 3)
      .map((at) => at + 1)
      .join(", ") + (all.length > 3 ? ", …" : "");
  const light = lightOn(
    "transition",
    [...numbers].map(([name, all]) => [name, figure(all)]),
  );
  const loop = steps.length - (loopStart ?? steps.length);
  const stem = steps.length ? counted(steps.length - loop, "step") : "The initial marking";
  const text = !loop ? stem : `${loop < steps.length ? `${stem}, then a` : "A"} loop of ${counted(loop, "step")}`;
  return [{ text, light: { ...light, keys: withArcs(net, light.keys) }, run: { steps, loopStart, title } }];
}

/**
 * @param {Result} result
 * @param {[Answer["tone"], string, string]} wanted the tone, the headline and the title of the run
 * @returns {Answer}
 */
function decided(result, [tone, headline, title]) {
  if (result.verdict !== "unknown") return { tone, headline, lists: [["", runRows(result, title)]] };
  return { ...unknown(result.reason), lists: [["", runRows(result, "The run to the fault")]] };
}

/**
 * Three digits of a fraction or a decimal, whose parts may be too long for a float.
 * @param {string} exact
 */
function approximate(exact) {
  const [top, bottom = "1"] = exact.split("/");
  const cut = Math.max(0, Math.min(top.length, bottom.length) - 20);
  const value = Number(top.slice(0, top.length - cut)) / Number(bottom.slice(0, bottom.length - cut));
  if (Number.isNaN(value)) return exact;
  return value && Math.abs(value) < 1e-4 ? value.toExponential(2) : String(Number(value.toPrecision(3)));
}

/**
 * @template T
 * @param {string} noun
 * @param {T[] | undefined} all
 * @param {(item: T) => Row} row
 * @returns {[string, Row[]][]}
 */
function list(noun, all, row) {
  const rest = all && all.length > LISTED ? `, the first ${LISTED}` : "";
  return all ? [[counted(all.length, noun) + rest, all.slice(0, LISTED).map(row)]] : [];
}

/**
 * @param {NodeKind} kind
 * @param {{ weights: Record<string, number>, value?: string }} invariant
 * @returns {Row}
 */
function invariantRow(kind, { weights, value }) {
  const terms = Object.entries(weights).map(([name, weight]) => [name, weight === 1 ? "" : `${weight}×`]);
  const sum = terms.map(([name, factor]) => factor + wording(net, kind, name)).join(" + ");
  return {
    text: value ? `${sum} = ${value}` : sum,
    light: lightOn(
      kind,
      terms.map(([name, factor]) => [name, factor]),
    ),
  };
}

/** @type {(set: { places: string[], marked: boolean }) => Row} */
const setRow = ({ places, marked }) => ({
  text: `${listed("place", places)} (${marked ? "marked" : "empty"})`,
  light: lightNames("place", places),
});

/** @type {(report: Report, headline: string, lists: Answer["lists"]) => Answer} */
const structural = ({ reason }, headline, lists) =>
  reason ? { ...unknown(reason), lists } : { tone: "plain", headline, lists };

/** @type {Record<string, (report: Report) => Answer>} by question */
const ANSWERS = {
  deadlock({ results: [result] = [] }) {
    const isReached = result.verdict === "true";
    return decided(
      result,
      isReached ? ["bad", "A deadlock can be reached", "The run to a deadlock"] : ["good", "No deadlock", ""],
    );
  },

  formula({ results: [result] = [] }) {
    const { verdict, property } = result;
    return decided(
      result,
      verdict === "true"
        ? ["good", "True", `Witness of ${property}`]
        : ["bad", "False", `Counterexample to ${property}`],
    );
  },

  bounds({ results = [] }) {
    /** @type {(result: Result) => [string, string]} */
    const figure = ({ property, verdict, value }) => [
      property,
      { true: `≤ ${value}`, false: "∞", unknown: "?" }[verdict],
    ];
    const [open, endless] = ["unknown", "false"].map((verdict) => results.filter((it) => it.verdict === verdict));
    const light = {
      ...lightOn("place", results.map(figure)),
      keys: lightNames(
        "place",
        endless.map((it) => it.property),
      ).keys,
    };
    const runs = endless.slice(0, 1).flatMap((it) => runRows(it, `Filling ${wording(net, "place", it.property)}`));
    /** @type {Answer["lists"]} */
    const lists = [["", [{ text: "The bound of each place", light }, ...runs]]];
    if (endless.length)
      return {
        tone: "bad",
        headline: `Unbounded: ${listed(
          "place",
          endless.map((it) => it.property),
        )}`,
        lists,
      };
    if (open.length) return { ...unknown(open[0].reason), lists: open.length < results.length ? lists : [] };
    const most = results.map((it) => BigInt(it.value ?? 0)).reduce((a, b) => (a > b ? a : b), 0n);
    return { tone: "good", headline: `Bounded: at most ${most} in a place`, lists };
  },

  liveness({ results: [whole, ...each] = [] }) {
    const answer = decided(
      whole,
      whole.verdict === "true"
        ? ["good", "Every transition stays live", ""]
        : ["bad", "Not live", "Losing a transition"],
    );
    const dying = each.filter((it) => it.verdict === "false");
    const names = dying.map((it) => it.property);
    if (!names.length) return answer;
    const row = {
      text: `Can be lost for good: ${listed("transition", names)}`,
      light: lightNames("transition", names),
    };
    const runs = whole.witness
      ? answer.lists[0][1]
      : runRows(dying[0], `Losing ${listed("transition", names.slice(0, 1))}`);
    return { ...answer, lists: [["", [row, ...runs]]] };
  },

  soundness({ verdict, results = [] }) {
    if (verdict === "unknown") return unknown(results.find((it) => it.verdict === "unknown")?.reason);
    if (verdict === "true") return { tone: "good", headline: "Sound", lists: [] };
    const lists = results
      .filter((it) => it.verdict === "false")
      .map((result) => {
        const { property, reason, transitions, stuck = {} } = result;
        const [condition, left] = [property.replace(/[-_]/g, " "), Object.keys(stuck)];
        const rows = runRows(result, `Against ${condition}`);
        if (reason) rows.push({ text: reason });
        if (left.length)
          rows.push({ text: `Tokens stay in ${listed("place", left)}`, light: lightNames("place", left) });
        if (transitions)
          rows.push({
            text: `Never fire: ${listed("transition", transitions)}`,
            light: lightNames("transition", transitions),
          });
        return /** @type {[string, Row[]]} */ ([`Fails: ${condition}`, rows]);
      });
    return { tone: "bad", headline: "Not sound", lists };
  },

  invariants: (report) =>
    structural(report, "", [
      ...list("place invariant", report.place_semiflows, (it) => invariantRow("place", it)),
      ...list("transition invariant", report.transition_semiflows, (it) => invariantRow("transition", it)),
    ]),

  siphons: (report) =>
    structural(report, "", [...list("siphon", report.siphons, setRow), ...list("trap", report.traps, setRow)]),

  performance({ throughput, mean_tokens: tokens, reason }) {
    if (!throughput || !tokens) return unknown(reason);
    /** @type {(kind: NodeKind, all: Record<string, string>) => Map<number, string>} */
    const figures = (kind, all) =>
      new Map([...index(net)[kind]].map(([name, node]) => [node.key, approximate(all[name] ?? "?")]));
    const light = { keys: [], figures: new Map([...figures("place", tokens), ...figures("transition", throughput)]) };
    const text = "Mean tokens on places, and firings per millisecond on transitions";
    return { tone: "plain", headline: "In the long run", lists: [["", [{ text, light }]]] };
  },
};

/**
 * @param {string} question
 * @param {Report} report
 * @param {Net} asked
 */
export function interpret(question, report, asked) {
  net = asked;
  return ANSWERS[question](report);
}
