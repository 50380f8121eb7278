// The calls that the server answers. The firing rule, the analyses and the files are all there.

import { meaning } from "./net.js";
import { state } from "./store.js";

/** @import { Net } from "./net.js" */
/** @import { Report } from "./answers.js" */
/** @import { Work } from "./work.js" */
/** @typedef {{ id: number, timed: boolean, stochastic: boolean }} Model a net that the server has built */
/** @typedef {{ line: number, column: number, parts: [string, string, string] }} Location its middle part is at fault */
/** @typedef {{ message: string, location?: Location | null }} Fault */
/** @typedef {{ document: Net, readOnly: string | null, model: Model | null }} Opened */
/** @typedef {{ name: string, path: string }} FileNames */
/** @typedef {{ name: string, title: string, hint: string }} Example */
/** @typedef {{ state: string[], enabled: string[], places: [string, string][], variables: [string, string][] }} Frame */

/**
 * By call, its arguments and its reply.
 * @typedef {object} Calls
 * @property {[{}, { file: FileNames | null, work: Work | null, revision: number, examples: Example[] }]} start
 * @property {[{}, { stamp: string | null, revision: number }]} status
 * @property {[{}, { stamp: string | null, digest: string | null, opened?: Opened | null, fault?: Fault }]} file
 * @property {[Blob, Opened]} upload
 * @property {[{ name: string }, Opened]} example
 * @property {[{ model: number }, Opened]} copy
 * @property {[{ revision: number, work: Work }, { kept: boolean, revision: number }]} keep
 * @property {[{ document: Net, base: string | null, accepted: string[], name?: string },
 *   { conflict?: string, losses?: string[], saved?: FileNames, digest: string, stamp: string }]} save
 * @property {[{ document: Net }, { text: string, losses: string[] }]} export
 * @property {[{ document: Net }, Model]} model
 * @property {[{ document: Net, down: boolean }, Net]} layout
 * @property {[{ model: number, state?: string[], steps: string[] }, Frame]} play
 * @property {[{ model: number, text: string }, {}]} parse
 * @property {[{ model: number, question: string, text: string, untimed: boolean, job: number }, Report]} ask
 * @property {[{}, { done: number, unit: string } | null]} progress
 * @property {[{ job: number }, {}]} cancel
 */

const SIZE_LIMIT = 32 << 20;

/** The server has said no, with a reason. Any other error means that it has not answered. */
export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor({ message, location }) {
    super(message);
    this.location = location;
  }
}

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} given
 * @param {string[][]} query
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, given, query = []) {
  const body = given instanceof Blob ? given : JSON.stringify(given);
  if ((typeof body === "string" ? body.length : body.size) > SIZE_LIMIT) {
    throw new Refusal({ message: "the editor takes at most 32 MiB at a time" });
  }
  const options = { method: "POST", body, keepalive: name === "cancel" };
  const response = await fetch(`api/${name}?${new URLSearchParams(query)}`, options);
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply);
  return reply;
}

/** @type {{ meaning: string, model: Promise<Model> } | undefined} */
let built;

/** Has the server build the net, unless only its drawing has changed since the last time. */
export async function currentModel() {
  if (state.model) return state.model;
  if (built?.meaning !== meaning(state.net)) {
    built = { meaning: meaning(state.net), model: call("model", { document: state.net }) };
    built.model.catch((error) => error instanceof Refusal || (built = undefined));
  }
  return built.model;
}

/** A text that changes whenever an answer may. */
export function subject() {
  return state.model ? `model ${state.model.id}` : meaning(state.net);
}

/**
 * @param {unknown} error
 * @returns {Fault}
 */
export function faultOf(error) {
  return error instanceof Error ? error : { message: String(error) };
}
