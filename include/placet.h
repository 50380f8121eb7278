/*
 * placet: Petri-net analysis. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Status.    A call that can fail returns a placet_status, and takes `placet_error **error` last.
 *            On failure it leaves its outputs untouched and, unless `error` is NULL, stores there
 *            an error to pass to placet_error_free. A null pointer or an index out of range is
 *            such a failure. Calls that return a plain value give 0, false or "" for them.
 * Ownership. A handle that a call returns through `out` is yours, to pass once to its _free
 *            function; freeing NULL does nothing. Results keep what they need alive, so handles
 *            can be freed in any order. Pointers and strings that a handle lends are valid until
 *            it is changed or freed.
 * Strings.   UTF-8 with a length. They need not end in NUL, and those that placet lends may not.
 * Ids.       Places, transitions and states are numbered from 0. A marking is one uint64_t for
 *            each place.
 * Budgets.   A NULL budget has no limits. A run that its budget stops still succeeds if it has a
 *            partial result, which then says why it stopped.
 * Threads.   Any number of threads may use a handle through const pointers at once. A call that
 *            takes a non-const handle needs it to itself. placet has no global state, and starts
 *            no thread unless asked.
 * Callbacks. They run on the caller's thread unless their table declares them thread-safe, and
 *            must not unwind. Set a table's `size` to its sizeof. `destroy`, if not NULL, is
 *            called once with `user` when placet no longer needs the table, even after a failure.
 */

#ifndef PLACET_H
#define PLACET_H

/* Generated from ffi/ by cbindgen. Do not edit. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The `.spec` language of counter machines.
 */
#define PLACET_LANGUAGE_SPEC 0

/**
 * Global Machines: replicated automata over shared Booleans and locks.
 */
#define PLACET_LANGUAGE_GLOBAL_MACHINES 1

/**
 * Thread programs.
 */
#define PLACET_LANGUAGE_PROGRAM 2

/**
 * The `at_most` of a bound that has no upper limit.
 */
#define PLACET_NO_LIMIT 18446744073709551615ull

/**
 * The fault's status was not shown, for a reason that the result gives.
 */
#define PLACET_FAULT_UNKNOWN 0

/**
 * Every explanation fires the fault, and there is one.
 */
#define PLACET_FAULT_CERTAIN 1

/**
 * Some explanations fire the fault, and some do not.
 */
#define PLACET_FAULT_POSSIBLE 2

/**
 * No explanation fires the fault.
 */
#define PLACET_FAULT_IMPOSSIBLE 3

/**
 * Packed for short markings, and a tree for long ones. The default.
 */
#define PLACET_ENCODING_AUTO 0

/**
 * One bit for each place.
 */
#define PLACET_ENCODING_BIT 1

/**
 * One byte for each place.
 */
#define PLACET_ENCODING_BYTE 2

/**
 * 31 bits for each place.
 */
#define PLACET_ENCODING_WORD 3

/**
 * Fields sized from place invariants, and widened when they overflow.
 */
#define PLACET_ENCODING_PACKED 4

/**
 * Packed markings cut into pieces, each of which is stored once.
 */
#define PLACET_ENCODING_TREE 5

/**
 * Expand the oldest waiting state first. The default.
 */
#define PLACET_SEARCH_BREADTH_FIRST 0

/**
 * Expand the newest waiting state first.
 */
#define PLACET_SEARCH_DEPTH_FIRST 1

/**
 * The conditions that an event consumes.
 */
#define PLACET_PREFIX_PRESET 0

/**
 * The conditions that an event reads.
 */
#define PLACET_PREFIX_CONTEXT 1

/**
 * The conditions that an event produces.
 */
#define PLACET_PREFIX_POSTSET 2

/**
 * The histories of an event.
 */
#define PLACET_PREFIX_HISTORIES 3

/**
 * The events that consume a condition.
 */
#define PLACET_PREFIX_CONSUMERS 4

/**
 * The events that read a condition.
 */
#define PLACET_PREFIX_READERS 5

/**
 * The events of a history, in an order in which they can fire. Its own event is the last.
 */
#define PLACET_PREFIX_HISTORY_EVENTS 6

/**
 * Histories are compared by their number of events alone.
 */
#define PLACET_UNFOLD_ORDER_SIZE 0

/**
 * By size, then by the sorted word of transitions, then by that word for each Foata level.
 */
#define PLACET_UNFOLD_ORDER_ERV 1

/**
 * As ERV, but a Foata level with fewer events is smaller whatever its word. The default.
 */
#define PLACET_UNFOLD_ORDER_MOLE 2

/**
 * Read arcs stay. The default.
 */
#define PLACET_UNFOLD_ARCS_CONTEXTUAL 0

/**
 * Each read arc becomes a loop that consumes and produces.
 */
#define PLACET_UNFOLD_ARCS_PLAIN 1

/**
 * Each reader loops on its own copy of the place.
 */
#define PLACET_UNFOLD_ARCS_REPLICATED 2

/**
 * The format that a file's extension stands for. In reading, failing that, its first word decides.
 */
#define PLACET_FORMAT_AUTO 0

/**
 * PNML in all its dialects, TAPAAL's files among them.
 */
#define PLACET_FORMAT_PNML 1

/**
 * TINA's `.net`.
 */
#define PLACET_FORMAT_TINA 2

/**
 * LoLA's `.lola`.
 */
#define PLACET_FORMAT_LOLA 3

/**
 * PEP's `.ll_net`.
 */
#define PLACET_FORMAT_PEP 4

/**
 * P-NUT's `.pn`.
 */
#define PLACET_FORMAT_PNUT 5

/**
 * GreatSPN's `.PNPRO`, which is only read.
 */
#define PLACET_FORMAT_GREATSPN 6

/**
 * A renaming of the net.
 */
#define PLACET_RENAMED_NET 0

/**
 * A renaming of a place.
 */
#define PLACET_RENAMED_PLACE 1

/**
 * A renaming of a transition.
 */
#define PLACET_RENAMED_TRANSITION 2

/**
 * A change to a place's label.
 */
#define PLACET_RENAMED_PLACE_LABEL 3

/**
 * A change to a transition's label.
 */
#define PLACET_RENAMED_TRANSITION_LABEL 4

/**
 * placet's own format, which holds the net too and can be loaded again.
 */
#define PLACET_GRAPH_FORMAT_PLACET 0

/**
 * The Aldebaran format, `.aut`.
 */
#define PLACET_GRAPH_FORMAT_AUT 1

/**
 * Can a marking that enables nothing be reached?
 */
#define PLACET_PROPERTY_DEADLOCK 0

/**
 * Can every transition fire again, from every reachable marking?
 */
#define PLACET_PROPERTY_LIVE 1

/**
 * Can every transition fire at least once?
 */
#define PLACET_PROPERTY_QUASI_LIVE 2

/**
 * Does no place ever hold more than one token?
 */
#define PLACET_PROPERTY_ONE_SAFE 3

/**
 * Is there a place whose tokens never change?
 */
#define PLACET_PROPERTY_STABLE_PLACE 4

/**
 * Can the initial marking be reached again, from every reachable marking?
 */
#define PLACET_PROPERTY_REVERSIBLE 5

/**
 * `true`; no operand.
 */
#define PLACET_OP_TRUE 0

/**
 * `false`; no operand.
 */
#define PLACET_OP_FALSE 1

/**
 * Nothing is enabled; no operand.
 */
#define PLACET_OP_DEADLOCK 2

/**
 * Negation; one operand.
 */
#define PLACET_OP_NOT 3

/**
 * Conjunction; any number of operands.
 */
#define PLACET_OP_AND 4

/**
 * Disjunction; any number of operands.
 */
#define PLACET_OP_OR 5

/**
 * In some successor; one operand.
 */
#define PLACET_OP_EX 6

/**
 * In every successor; one operand.
 */
#define PLACET_OP_AX 7

/**
 * In some reachable marking; one operand.
 */
#define PLACET_OP_EF 8

/**
 * Somewhere on every path; one operand.
 */
#define PLACET_OP_AF 9

/**
 * All along some path; one operand.
 */
#define PLACET_OP_EG 10

/**
 * In every reachable marking; one operand.
 */
#define PLACET_OP_AG 11

/**
 * On some path the first operand holds until the second does.
 */
#define PLACET_OP_EU 12

/**
 * On every path the first operand holds until the second does.
 */
#define PLACET_OP_AU 13

/**
 * Does a formula hold? Deadlock is one too. Only `placet_properties_kind` uses this value.
 */
#define PLACET_PROPERTY_FORMULA 6

/**
 * How many tokens can some places hold? Only `placet_properties_kind` uses this value.
 */
#define PLACET_PROPERTY_BOUND 7

/**
 * A property of a file that could not be read. Only `placet_properties_kind` uses this value.
 */
#define PLACET_PROPERTY_FAULTY 8

/**
 * Does an LTL formula hold? Only `placet_properties_kind` uses this value.
 */
#define PLACET_PROPERTY_LTL 9

/**
 * A predicate on the current marking. Only `placet_ltl_operator` uses this value.
 */
#define PLACET_LTL_PREDICATE 0

/**
 * The next step is one of some transitions. Only `placet_ltl_operator` uses this value.
 */
#define PLACET_LTL_FIRES 1

/**
 * Negation; one operand.
 */
#define PLACET_LTL_NOT 2

/**
 * Conjunction; any number of operands.
 */
#define PLACET_LTL_AND 3

/**
 * Disjunction; any number of operands.
 */
#define PLACET_LTL_OR 4

/**
 * `X`: after one step; one operand.
 */
#define PLACET_LTL_NEXT 5

/**
 * `F`: now or later; one operand.
 */
#define PLACET_LTL_FINALLY 6

/**
 * `G`: now and always; one operand.
 */
#define PLACET_LTL_GLOBALLY 7

/**
 * `U`: the second operand comes to hold, and the first holds until then.
 */
#define PLACET_LTL_UNTIL 8

/**
 * `R`: the second operand holds up to and including the first moment at which the first does.
 */
#define PLACET_LTL_RELEASE 9

/**
 * `W`: the first operand holds until the second does, or for ever.
 */
#define PLACET_LTL_WEAK_UNTIL 10

/**
 * A sum is at most a bound, which is the form of every comparison. Only `placet_formula_operator`
 * gives this.
 */
#define PLACET_OP_AT_MOST 14

/**
 * One of some transitions is enabled. Only `placet_formula_operator` gives this.
 */
#define PLACET_OP_ENABLED 15

/**
 * No formula, or one that grew past the limits. Only `placet_formula_operator` gives this.
 */
#define PLACET_OP_NONE 16

/**
 * Times and frequencies, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_TIME 1

/**
 * Predicates, variables and actions, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_GUARDS 2

/**
 * Priorities, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_PRIORITIES 4

/**
 * Another tool's rates, weights and delays, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_RATES 8

/**
 * Weak and strong fairness, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_FAIRNESS 16

/**
 * Elements of a file whose meaning the reader does not know, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_EXTENSIONS 32

/**
 * The colours of a folded net, as a bit in a set of aspects.
 */
#define PLACET_ASPECT_COLOURS 64

/**
 * An arc that needs and consumes its weight.
 */
#define PLACET_ARC_INPUT 0

/**
 * An arc that produces its weight.
 */
#define PLACET_ARC_OUTPUT 1

/**
 * An arc that needs its weight, and leaves the tokens.
 */
#define PLACET_ARC_READ 2

/**
 * An arc that needs fewer tokens than its weight.
 */
#define PLACET_ARC_INHIBITOR 3

/**
 * An arc that empties its place before outputs are produced.
 */
#define PLACET_ARC_RESET 4

/**
 * Keeps the colours that no firing can produce, so that the result can start from any marking.
 */
#define PLACET_COLOURS_KEEP_IMPOSSIBLE 1

/**
 * Merges colours that the net does not tell apart. That keeps every verdict about the nodes of the
 * folded net, but not the number of states.
 */
#define PLACET_COLOURS_MERGE 2

/**
 * The transition has no rate, weight or random delay.
 */
#define PLACET_DELAY_NONE 0

/**
 * It takes no time, and has a weight.
 */
#define PLACET_DELAY_IMMEDIATE 1

/**
 * It has a rate and servers.
 */
#define PLACET_DELAY_EXPONENTIAL 2

/**
 * Its delay is drawn from another distribution.
 */
#define PLACET_DELAY_DRAWN 3

/**
 * As many servers as the tokens allow.
 */
#define PLACET_SERVERS_INFINITE 0

/**
 * A run may ignore the transition for ever.
 */
#define PLACET_FAIRNESS_NONE 0

/**
 * The transition fires infinitely often, or is disabled infinitely often.
 */
#define PLACET_FAIRNESS_WEAK 1

/**
 * The transition fires infinitely often, or is from some point on never enabled.
 */
#define PLACET_FAIRNESS_STRONG 2

/**
 * A transition's enabling time, in milliseconds.
 */
#define PLACET_TIMING_ENABLING 0

/**
 * A transition's firing time, in milliseconds.
 */
#define PLACET_TIMING_FIRING 1

/**
 * A transition's frequency.
 */
#define PLACET_TIMING_FREQUENCY 2

/**
 * A picture that reads from top to bottom.
 */
#define PLACET_DIRECTION_DOWN 0

/**
 * A picture that reads from left to right.
 */
#define PLACET_DIRECTION_RIGHT 1

/**
 * A basis of the place invariants, as a bit in a set of listings.
 */
#define PLACET_LIST_PLACE_FLOWS 1

/**
 * The minimal place invariants with positive weights, likewise.
 */
#define PLACET_LIST_PLACE_SEMIFLOWS 2

/**
 * A basis of the transition invariants, likewise.
 */
#define PLACET_LIST_TRANSITION_FLOWS 4

/**
 * The minimal transition invariants with positive weights, likewise.
 */
#define PLACET_LIST_TRANSITION_SEMIFLOWS 8

/**
 * The minimal siphons, likewise.
 */
#define PLACET_LIST_SIPHONS 16

/**
 * The minimal traps, likewise.
 */
#define PLACET_LIST_TRAPS 32

/**
 * The other three methods in turns. This is the default.
 */
#define PLACET_METHOD_AUTOMATIC 0

/**
 * Raises the depth, one by one.
 */
#define PLACET_METHOD_DEEPEN 1

/**
 * Keeps from being merged just the nodes that made a run of the net spurious.
 */
#define PLACET_METHOD_REFINE 2

/**
 * Searches backwards from the patterns, and builds no Petri graph.
 */
#define PLACET_METHOD_BACKWARD 3

/**
 * A basis of the weights on places whose sum of tokens never changes. They may be negative.
 */
#define PLACET_STRUCTURE_PLACE_FLOWS 0

/**
 * Those with positive weights and minimal sets of places.
 */
#define PLACET_STRUCTURE_PLACE_SEMIFLOWS 1

/**
 * A basis of the counts of firings that leave the marking as it was. They may be negative.
 */
#define PLACET_STRUCTURE_TRANSITION_FLOWS 2

/**
 * Those with positive counts and minimal sets of transitions.
 */
#define PLACET_STRUCTURE_TRANSITION_SEMIFLOWS 3

/**
 * Minimal sets of places that stay empty once they are empty. Their weights are 1.
 */
#define PLACET_STRUCTURE_SIPHONS 4

/**
 * Minimal sets of places that stay marked once they are marked. Their weights are 1.
 */
#define PLACET_STRUCTURE_TRAPS 5

/**
 * Exact fractions while that is affordable.
 */
#define PLACET_PRECISION_AUTOMATIC 0

/**
 * Exact fractions, at any cost within the budget.
 */
#define PLACET_PRECISION_EXACT 1

/**
 * Floating point.
 */
#define PLACET_PRECISION_APPROXIMATE 2

/**
 * Starts of a transition per millisecond.
 */
#define PLACET_MEASURE_THROUGHPUT 0

/**
 * The mean number of a transition's firings in progress.
 */
#define PLACET_MEASURE_UTILISATION 1

/**
 * The mean number of tokens in a place.
 */
#define PLACET_MEASURE_MEAN_TOKENS 2

/**
 * The share of time spent on an edge of the decision graph.
 */
#define PLACET_MEASURE_TIME_SHARE 3

/**
 * The probability of ending in a dead state, given by its position among them.
 */
#define PLACET_MEASURE_DEAD_PROBABILITY 4

/**
 * The mean milliseconds of the runs that end in a dead state.
 */
#define PLACET_MEASURE_DEAD_TIME 5

/**
 * The mean time for which a token stays in a place. It is not a number if none arrives.
 */
#define PLACET_MEASURE_WAITING_TIME 6

/**
 * The probability of a predicate, given by its position among those that were asked for.
 */
#define PLACET_MEASURE_PROBABILITY 7

/**
 * The probability of reaching the goal. The index is ignored.
 */
#define PLACET_MEASURE_REACH_PROBABILITY 8

/**
 * The mean time of the runs that reach the goal, or not a number if none do. The index is ignored.
 */
#define PLACET_MEASURE_MEAN_TIME 9

/**
 * A trace with the columns `time`, `event`, `transition` and `tokens`.
 */
#define PLACET_TRACE_CSV 0

/**
 * A trace with one JSON object on each line.
 */
#define PLACET_TRACE_JSON_LINES 1

/**
 * One source place, one sink place, and every node on a path between them.
 */
#define PLACET_CONDITION_WORKFLOW_SHAPE 0

/**
 * One token in the sink and no other can be reached from every reachable marking.
 */
#define PLACET_CONDITION_OPTION_TO_COMPLETE 1

/**
 * Once the sink has a token, there is no other.
 */
#define PLACET_CONDITION_PROPER_COMPLETION 2

/**
 * Every transition can fire in some run.
 */
#define PLACET_CONDITION_NO_DEAD_TRANSITIONS 3

/**
 * How a call ended. Later versions may add values.
 */
typedef enum placet_status {
  /**
   * The call succeeded.
   */
  PLACET_OK = 0,
  /**
   * A file could not be read or written.
   */
  PLACET_ERROR_IO = 1,
  /**
   * A text does not follow its format.
   */
  PLACET_ERROR_SYNTAX = 2,
  /**
   * A model or an argument makes no sense; null pointers and bad indexes are among these.
   */
  PLACET_ERROR_INVALID = 3,
  /**
   * The input is outside what this reader, writer or engine handles.
   */
  PLACET_ERROR_UNSUPPORTED = 4,
  /**
   * The input is past a documented limit.
   */
  PLACET_ERROR_TOO_LARGE = 5,
  /**
   * A count outgrew what holds it.
   */
  PLACET_ERROR_OVERFLOW = 6,
  /**
   * A transition was fired where it is not enabled.
   */
  PLACET_ERROR_NOT_ENABLED = 7,
  /**
   * The budget ended, or a callback asks to stop.
   */
  PLACET_STOPPED = 8,
  /**
   * A callback failed or broke its contract.
   */
  PLACET_ERROR_CALLBACK = 9,
  /**
   * One of the library's checks on its own work failed.
   */
  PLACET_ERROR_INTERNAL = 10,
} placet_status;

/**
 * Whether a property holds.
 */
typedef enum placet_verdict {
  /**
   * Neither was shown, for a reason that the result gives.
   */
  PLACET_VERDICT_UNKNOWN = 0,
  /**
   * It holds.
   */
  PLACET_VERDICT_TRUE = 1,
  /**
   * It does not hold.
   */
  PLACET_VERDICT_FALSE = 2,
} placet_verdict;

/**
 * Whether the target of a counter machine can be reached.
 */
typedef enum placet_safety {
  /**
   * Neither was shown, for a reason that the result gives.
   */
  PLACET_SAFETY_UNKNOWN = 0,
  /**
   * No initial state leads into the target.
   */
  PLACET_SAFETY_SAFE = 1,
  /**
   * Some initial state does.
   */
  PLACET_SAFETY_UNSAFE = 2,
} placet_safety;

/**
 * Why a run ended before its work did. Later versions may add values.
 */
typedef enum placet_stop {
  /**
   * It did not.
   */
  PLACET_STOP_NONE = 0,
  /**
   * The time limit.
   */
  PLACET_STOP_TIME = 1,
  /**
   * The memory limit, or a refused allocation.
   */
  PLACET_STOP_MEMORY = 2,
  /**
   * The state limit.
   */
  PLACET_STOP_STATES = 3,
  /**
   * `placet_budget_cancel`, or a callback.
   */
  PLACET_STOP_CANCELLED = 4,
} placet_stop;

/**
 * What is wrong at the end of a counterexample to threads.
 */
typedef enum placet_thread_fault {
  /**
   * There is no such counterexample.
   */
  PLACET_THREAD_FAULT_NONE = 0,
  /**
   * An assertion or a `never` property fails.
   */
  PLACET_THREAD_FAULT_PROPERTY = 1,
  /**
   * An integer would get a value outside its range.
   */
  PLACET_THREAD_FAULT_RANGE = 2,
  /**
   * No thread can move, and one has not finished.
   */
  PLACET_THREAD_FAULT_DEADLOCK = 3,
} placet_thread_fault;

/**
 * What the states of a graph stand for. Later versions may add values.
 */
typedef enum placet_graph_kind {
  /**
   * Reachable markings.
   */
  PLACET_GRAPH_REACHABILITY = 0,
  /**
   * Markings in which a place may hold ω, any number of tokens.
   */
  PLACET_GRAPH_COVERABILITY = 1,
  /**
   * Markings together with clocks.
   */
  PLACET_GRAPH_TIMED = 2,
  /**
   * Markings together with the values of variables.
   */
  PLACET_GRAPH_INTERPRETED = 3,
} placet_graph_kind;

/**
 * How an exploration ended. Later versions may add values.
 */
typedef enum placet_outcome {
  /**
   * The budget or a visitor ended it.
   */
  PLACET_OUTCOME_STOPPED = 0,
  /**
   * Every reachable marking was seen.
   */
  PLACET_OUTCOME_COMPLETE = 1,
  /**
   * There are infinitely many.
   */
  PLACET_OUTCOME_UNBOUNDED = 2,
} placet_outcome;

/**
 * The type of a value. Later versions may add types.
 */
typedef enum placet_value_type {
  /**
   * No value: the pointer is null.
   */
  PLACET_VALUE_NONE = 0,
  /**
   * False or true, which `placet_value_integer` gives as 0 or 1.
   */
  PLACET_VALUE_TRUTH = 1,
  /**
   * A whole number that fits an `int64_t`.
   */
  PLACET_VALUE_INTEGER = 2,
  /**
   * Any other finite number, which `placet_value_text` gives exactly.
   */
  PLACET_VALUE_FRACTION = 3,
  /**
   * ω, which is greater than every number.
   */
  PLACET_VALUE_OMEGA = 4,
  /**
   * A state.
   */
  PLACET_VALUE_STATE = 5,
  /**
   * An edge.
   */
  PLACET_VALUE_EDGE = 6,
  /**
   * A place.
   */
  PLACET_VALUE_PLACE = 7,
  /**
   * A transition.
   */
  PLACET_VALUE_TRANSITION = 8,
  /**
   * Values of one type.
   */
  PLACET_VALUE_SET = 9,
} placet_value_type;

/**
 * What an event does. Later versions may add values.
 */
typedef enum placet_event_kind {
  /**
   * Nothing: the run is over.
   */
  PLACET_EVENT_NONE = 0,
  /**
   * A transition takes its inputs and runs its action.
   */
  PLACET_EVENT_START = 1,
  /**
   * A firing ends, and its outputs appear.
   */
  PLACET_EVENT_END = 2,
  /**
   * A transition does both in one step: it has a random delay, is immediate, or is in a net
   * without times.
   */
  PLACET_EVENT_FIRE = 3,
} placet_event_kind;

/**
 * What is known of a pattern.
 */
typedef enum placet_finding {
  /**
   * Nothing was shown.
   */
  PLACET_FINDING_UNKNOWN = 0,
  /**
   * No reachable graph contains it.
   */
  PLACET_FINDING_ABSENT = 1,
  /**
   * A replayed sequence of steps reaches a graph that contains it.
   */
  PLACET_FINDING_OCCURS = 2,
} placet_finding;

/**
 * How a pattern was shown absent.
 */
typedef enum placet_absence {
  /**
   * It was not.
   */
  PLACET_ABSENCE_NONE = 0,
  /**
   * No match of it is coverable in a Petri graph.
   */
  PLACET_ABSENCE_PETRI_GRAPH = 1,
  /**
   * The backward search over patterns ended without meeting the initial graph.
   */
  PLACET_ABSENCE_BACKWARD = 2,
  /**
   * Every reachable graph was seen. This leaves no certificate.
   */
  PLACET_ABSENCE_EXHAUSTIVE = 3,
} placet_absence;

/**
 * What an engine found out about one property.
 */
typedef struct placet_answer placet_answer;

/**
 * One answer for each property that was asked, in the same order.
 */
typedef struct placet_answers placet_answers;

/**
 * Builds the Petri graph of a system, and decides error patterns with it.
 */
typedef struct placet_approximator placet_approximator;

/**
 * Limits on each call that it is passed to, and the means to cancel them.
 */
typedef struct placet_budget placet_budget;

/**
 * Collects the places, transitions and arcs of a net.
 */
typedef struct placet_builder placet_builder;

/**
 * Claims about one net, with the runs and the inductive invariants that prove them.
 */
typedef struct placet_certificate placet_certificate;

/**
 * An answer for each of some properties, and a certificate for those whose evidence was accepted.
 */
typedef struct placet_certified placet_certified;

/**
 * Answers properties and counts states with whichever engine gets there first.
 */
typedef struct placet_checker placet_checker;

/**
 * One of several processes that list the states of a net or a model together. Each makes the same
 * call and gets the same result. If one never arrives, dies or runs out of memory, the call ends in
 * all, with its name. The traffic is neither encrypted nor authenticated.
 *
 * In a library built without the cargo feature `cluster`, each call is `PLACET_ERROR_UNSUPPORTED`.
 */
typedef struct placet_cluster placet_cluster;

/**
 * The classes of states that can reach each other, numbered so that no edge leads to a higher one.
 */
typedef struct placet_components placet_components;

/**
 * A verdict on a counter machine, with its evidence.
 */
typedef struct placet_cover placet_cover;

/**
 * The fewest markings with ω that cover exactly what reachable markings cover.
 */
typedef struct placet_coverability_set placet_coverability_set;

/**
 * A timed graph with each path between two decisions made one edge. Node 0 is the initial state.
 */
typedef struct placet_decisions placet_decisions;

/**
 * Whether each fault always shows in the end.
 */
typedef struct placet_diagnosability placet_diagnosability;

/**
 * A net with the faults to look for. A supervisor sees each visible transition as its label, or as
 * its name if it has none.
 */
typedef struct placet_diagnoser placet_diagnoser;

/**
 * What an observation says about each fault.
 */
typedef struct placet_diagnosis placet_diagnosis;

/**
 * A marking encoding of the caller's own.
 */
typedef struct placet_encoding placet_encoding;

/**
 * Why a call failed.
 */
typedef struct placet_error placet_error;

/**
 * Lists the reachable markings of a net, one by one.
 */
typedef struct placet_explorer placet_explorer;

/**
 * What a check found for each of its patterns.
 */
typedef struct placet_findings placet_findings;

/**
 * A predicate on markings, or a CTL formula. Combining formulas leaves them yours to free.
 */
typedef struct placet_formula placet_formula;

/**
 * States with their markings, and the edges between them. State 0 is the initial one.
 */
typedef struct placet_graph placet_graph;

/**
 * Named nodes and labelled edges: an initial graph, a side of a rule or an error pattern.
 */
typedef struct placet_hypergraph placet_hypergraph;

/**
 * A list of numbers of states, edges, places or transitions.
 */
typedef struct placet_indexes placet_indexes;

/**
 * The largest numbers of edges, by label, that a Petri graph allows together.
 */
typedef struct placet_label_bounds placet_label_bounds;

/**
 * An LTL formula. Combining formulas leaves them yours to free.
 */
typedef struct placet_ltl placet_ltl;

/**
 * Counters, guarded rules on them, initial states, and target states that should be unreachable.
 */
typedef struct placet_machine placet_machine;

/**
 * Collects the parts of a counter machine. Bad variables are reported when it is built.
 */
typedef struct placet_machine_builder placet_machine_builder;

/**
 * What to ask of a net with rates and immediate transitions, and how closely.
 */
typedef struct placet_markov_analyser placet_markov_analyser;

/**
 * The measures of a net with rates.
 */
typedef struct placet_markov_measures placet_markov_measures;

/**
 * A net in which each condition is the first, second or a later token of one place. Its events and
 * conditions are numbered from 0.
 */
typedef struct placet_merged placet_merged;

/**
 * A model whose states are vectors of slots, and whose steps are sorted into groups.
 */
typedef struct placet_model placet_model;

/**
 * Decides properties of any model, on the caller's thread. If the model declares its dependencies,
 * verdicts rest on them: `placet_model_check` tests those.
 */
typedef struct placet_model_checker placet_model_checker;

/**
 * Lists the reachable states of a model. In its summaries a slot counts as a place, and a value as
 * tokens. An infinite model runs until the budget ends.
 */
typedef struct placet_model_explorer placet_model_explorer;

/**
 * A run of a model from its initial state.
 */
typedef struct placet_model_path placet_model_path;

/**
 * A reachable state of a model, lent to a visitor for one call.
 */
typedef struct placet_model_state placet_model_state;

/**
 * A diagnosis that takes one label at a time, and keeps its search from call to call.
 */
typedef struct placet_monitor placet_monitor;

/**
 * An immutable net with its initial marking.
 */
typedef struct placet_net placet_net;

/**
 * A list of error patterns.
 */
typedef struct placet_patterns placet_patterns;

/**
 * The long-run measures and the dead states of a timed net.
 */
typedef struct placet_performance placet_performance;

/**
 * A hypergraph whose edges are also the places of a net.
 */
typedef struct placet_petri_graph placet_petri_graph;

/**
 * A picture of something, which it keeps alive. Options that do not apply to it are ignored.
 */
typedef struct placet_picture placet_picture;

/**
 * A plot, which keeps its run alive. Options that do not apply to it are ignored.
 */
typedef struct placet_plot placet_plot;

/**
 * A finite part of a net's unfolding. Events, conditions and histories are numbered from 0.
 */
typedef struct placet_prefix placet_prefix;

/**
 * An incremental SAT solver over one prefix or merged process.
 */
typedef struct placet_prefix_solver placet_prefix_solver;

/**
 * Prints a graph, which it keeps alive, as a tree of state numbers and a list of markings.
 */
typedef struct placet_printer placet_printer;

/**
 * A list of named questions about a net.
 */
typedef struct placet_properties placet_properties;

/**
 * Options for reading nets. Where a reader is asked for, NULL means the defaults.
 */
typedef struct placet_reader placet_reader;

/**
 * The events of one run.
 */
typedef struct placet_recording placet_recording;

/**
 * A smaller net, and properties of it that have the same answers as some given ones.
 */
typedef struct placet_reduction placet_reduction;

/**
 * A growing list of regions.
 */
typedef struct placet_regions placet_regions;

/**
 * How far a sequence of labels can be replayed.
 */
typedef struct placet_replay placet_replay;

/**
 * One reply for each expression of a query, in order.
 */
typedef struct placet_replies placet_replies;

/**
 * The value of one expression, and what decided it.
 */
typedef struct placet_reply placet_reply;

/**
 * A result as the `placet` command prints it: as text for people, and as JSON.
 */
typedef struct placet_report placet_report;

/**
 * Runs queries on one graph, and keeps the functions and variables that they define.
 */
typedef struct placet_session placet_session;

/**
 * A provider of sets, for `placet_machine_search`.
 */
typedef struct placet_sets placet_sets;

/**
 * A run in progress.
 */
typedef struct placet_simulation placet_simulation;

/**
 * Options for random runs of a net. A run ends when the net is dead, at the first stop condition
 * that it meets, or with the budget. A net without times runs by steps, and counts time in them.
 */
typedef struct placet_simulator placet_simulator;

/**
 * Whether a net is a sound workflow net, and which conditions fail if it is not.
 */
typedef struct placet_soundness placet_soundness;

/**
 * A reachable marking, lent to a visitor for one call.
 */
typedef struct placet_state placet_state;

/**
 * What some runs measured after their warm-up.
 */
typedef struct placet_statistics placet_statistics;

/**
 * A replayed run, with what each step changes.
 */
typedef struct placet_step_table placet_step_table;

/**
 * The size of a state space. Unless the outcome is complete, each figure is a lower bound.
 */
typedef struct placet_summary placet_summary;

/**
 * The measures of a timed net for several values of some constants.
 */
typedef struct placet_sweep placet_sweep;

/**
 * The options for analysing one bounded net on decision diagrams.
 */
typedef struct placet_symbolic placet_symbolic;

/**
 * Initial graphs, and rules that rewrite them.
 */
typedef struct placet_system placet_system;

/**
 * Collects the parts of a system. It copies the graphs that it is given.
 */
typedef struct placet_system_builder placet_system_builder;

/**
 * Claims that patterns are absent from a system, with their proofs.
 */
typedef struct placet_system_certificate placet_system_certificate;

/**
 * Text that the caller owns.
 */
typedef struct placet_text placet_text;

/**
 * A sequence of firings, which may end in a part that repeats forever.
 */
typedef struct placet_trace placet_trace;

/**
 * The options for unfolding one net.
 */
typedef struct placet_unfolder placet_unfolder;

/**
 * The value of an expression, or an element of one.
 */
typedef struct placet_value placet_value;

/**
 * Invariants, siphons or traps, each as a list of terms.
 */
typedef struct placet_vectors placet_vectors;

/**
 * Options for writing nets, and the names that the last write had to change.
 */
typedef struct placet_writer placet_writer;

/**
 * Lent UTF-8 text, which need not end in NUL. Print it with `printf("%.*s", (int)s.len, s.ptr)`.
 */
typedef struct placet_str {
  /**
   * The first byte. It may be NULL if `len` is 0.
   */
  const char *ptr;
  /**
   * The number of bytes.
   */
  size_t len;
} placet_str;

/**
 * Hears how far a call has come, about ten times a second.
 */
typedef struct placet_progress_callbacks {
  /**
   * `sizeof(placet_progress_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the budget is freed or gets other callbacks. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * Gets what is being counted, how many there are, and the bytes in use. Any status but
   * `PLACET_OK` cancels the budget.
   */
  int32_t (*report)(void *user, struct placet_str unit, uint64_t done, uint64_t memory);
} placet_progress_callbacks;

/**
 * Takes bytes as they are made.
 */
typedef struct placet_output_callbacks {
  /**
   * `sizeof(placet_output_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called before the call returns. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * Gets the next bytes. Any status but `PLACET_OK` fails the call.
   */
  int32_t (*write)(void *user, const uint8_t *bytes, size_t len);
} placet_output_callbacks;

/**
 * One thread's execution of one statement or move.
 */
typedef struct placet_thread_step {
  /**
   * The thread, numbered from 0.
   */
  size_t thread;
  /**
   * The line of the source, counted from 1.
   */
  size_t line;
  /**
   * The statement or move.
   */
  struct placet_str text;
  /**
   * What other threads can see of it, in words.
   */
  struct placet_str effect;
} placet_thread_step;

/**
 * What a search over a provider took, without the building and checking of its evidence.
 */
typedef struct placet_profile {
  /**
   * The rounds of the main loop.
   */
  uint64_t steps;
  /**
   * The time in all services.
   */
  double seconds;
  /**
   * The time of the longest round.
   */
  double max_step_seconds;
  /**
   * The most bytes in sets at one time.
   */
  uint64_t peak_bytes;
  /**
   * The regions of the last set of reached states.
   */
  uint64_t symbolic_states;
  /**
   * The size of that set, in the provider's unit.
   */
  uint64_t units;
  /**
   * The size of the largest set.
   */
  uint64_t max_set_units;
  /**
   * The provider's unit.
   */
  struct placet_str unit;
} placet_profile;

/**
 * What the calls of one service took. A mean is a total divided by `calls`.
 */
typedef struct placet_service_profile {
  /**
   * The service, such as "union".
   */
  struct placet_str name;
  /**
   * How often it was called.
   */
  uint64_t calls;
  /**
   * The time of all calls.
   */
  double total_seconds;
  /**
   * The time of the longest call.
   */
  double max_seconds;
  /**
   * The bytes of all calls' results.
   */
  uint64_t total_bytes;
  /**
   * The most bytes of one call.
   */
  uint64_t max_bytes;
  /**
   * The size of all calls' operands, in the provider's unit.
   */
  uint64_t total_operands;
  /**
   * The greatest size of one call's operands.
   */
  uint64_t max_operands;
} placet_service_profile;

/**
 * The values that a region allows one variable.
 */
typedef struct placet_bound {
  /**
   * The variable, numbered from 0.
   */
  size_t variable;
  /**
   * The least value.
   */
  uint64_t at_least;
  /**
   * The greatest value, or `PLACET_NO_LIMIT`.
   */
  uint64_t at_most;
} placet_bound;

/**
 * A box of states: those within all of some bounds. A variable without a bound is free. In a
 * region that placet lends, the bounds are sorted by variable and no variable has two.
 */
typedef struct placet_region {
  /**
   * The bounds. It may be NULL if `count` is 0.
   */
  const struct placet_bound *bounds;
  /**
   * The number of bounds.
   */
  size_t count;
} placet_region;

/**
 * A variable with its weight in a sum.
 */
typedef struct placet_term {
  /**
   * The variable, numbered from 0.
   */
  size_t variable;
  /**
   * What its value is multiplied by.
   */
  uint64_t weight;
} placet_term;

/**
 * The new value of a variable: a weighted sum of old values, plus a constant.
 */
typedef struct placet_update {
  /**
   * The variable that is assigned.
   */
  size_t variable;
  /**
   * The sum. It may be NULL if `term_count` is 0.
   */
  const struct placet_term *terms;
  /**
   * The number of terms.
   */
  size_t term_count;
  /**
   * What is added to the sum.
   */
  int64_t constant;
} placet_update;

/**
 * A guard and simultaneous updates. The rule is disabled where a result would be negative.
 */
typedef struct placet_rule {
  /**
   * The states in which the rule may fire.
   */
  struct placet_region guard;
  /**
   * The updates. Other variables keep their values. It may be NULL if `update_count` is 0.
   */
  const struct placet_update *updates;
  /**
   * The number of updates.
   */
  size_t update_count;
} placet_rule;

/**
 * How large a set is.
 */
typedef struct placet_set_size {
  /**
   * Its symbolic states: the regions that it lists.
   */
  uint64_t regions;
  /**
   * Its size in the provider's own unit.
   */
  uint64_t units;
  /**
   * The memory that it takes.
   */
  size_t bytes;
} placet_set_size;

/**
 * A provider of sets of states. A set is a pointer that only the provider looks into.
 *
 * Every service acts on what a set denotes, exactly, except `difference`. One that returns
 * `PLACET_OK` has stored a new set in `out`, which placet later passes once to `release`. Any
 * other status ends the run as unknown. Arguments are lent for the call. The budget is looked at
 * between calls.
 */
typedef struct placet_set_callbacks {
  /**
   * `sizeof(placet_set_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the provider is freed. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * What `placet_set_size.units` counts, such as "nodes". It is copied.
   */
  struct placet_str unit;
  /**
   * Announces a run on states of that many variables. No set is alive then. May be NULL.
   */
  int32_t (*begin)(void *user, size_t variables);
  /**
   * Frees a set.
   */
  void (*release)(void *user, void *set);
  /**
   * The union of `regions`, none of which is empty. With no regions, the empty set.
   */
  int32_t (*represent)(void *user, const struct placet_regions *regions, void **out);
  /**
   * Adds the states of `other` to `*set`. It may put another pointer there, and free the old one.
   */
  int32_t (*unite)(void *user, void **set, const void *other);
  /**
   * The states in both sets.
   */
  int32_t (*intersect)(void *user, const void *left, const void *right, void **out);
  /**
   * Any set between the true difference and `left` that is empty whenever the true difference is.
   */
  int32_t (*difference)(void *user, const void *left, const void *right, void **out);
  /**
   * Whether the set holds no state.
   */
  bool (*is_empty)(void *user, const void *set);
  /**
   * The states from which any of `count` rules leads into `set`. Algorithms 1 and 2 pass one
   * rule at a time. See `placet_regions_add_predecessors`.
   */
  int32_t (*pre)(void *user,
                 const struct placet_rule *rules,
                 size_t count,
                 const void *set,
                 void **out);
  /**
   * Adds to `out` regions that are not empty and make up the set. It may stop after `limit`.
   */
  int32_t (*regions)(void *user, const void *set, size_t limit, struct placet_regions *out);
  /**
   * How large the set is. May be NULL.
   */
  struct placet_set_size (*measure)(void *user, const void *set);
} placet_set_callbacks;

/**
 * A way to write each marking of one net in a fixed number of bytes. Decoding a marking's code
 * must give that marking back, and one marking must always get the same code.
 */
typedef struct placet_encoding_callbacks {
  /**
   * `sizeof(placet_encoding_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the encoding and every explorer that uses it are freed. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * The number of bytes in a code.
   */
  size_t code_size;
  /**
   * Writes `marking` to `code`, which starts as zeros, and returns `PLACET_OK`. Or stores in
   * `place` a place whose tokens do not fit, and returns `PLACET_ERROR_OVERFLOW`.
   */
  int32_t (*encode)(void *user, const uint64_t *marking, size_t places, uint8_t *code, size_t *place);
  /**
   * Writes the tokens of every place to `marking`, and returns `PLACET_OK`.
   */
  int32_t (*decode)(void *user, const uint8_t *code, uint64_t *marking, size_t places);
  /**
   * Not 0 if several threads may call these at once.
   */
  size_t thread_safe;
} placet_encoding_callbacks;

/**
 * Sees each reachable marking once.
 */
typedef struct placet_visitor {
  /**
   * `sizeof(placet_visitor)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the search ends. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * Returns `PLACET_OK` to go on, or `PLACET_STOPPED` to end the search. Any other status fails it.
   */
  int32_t (*visit)(void *user, const struct placet_state *state);
  /**
   * Not 0 if `visit` may be called from any thread. The calls still come one at a time.
   */
  size_t thread_safe;
} placet_visitor;

/**
 * Sees each reachable state of a model once.
 */
typedef struct placet_model_visitor {
  /**
   * `sizeof(placet_model_visitor)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the search ends. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * Returns `PLACET_OK` to go on, or `PLACET_STOPPED` to end the search. Any other status fails it.
   */
  int32_t (*visit)(void *user, const struct placet_model_state *state);
  /**
   * Not 0 if `visit` may be called from any thread. The calls still come one at a time.
   */
  size_t thread_safe;
} placet_model_visitor;

/**
 * A text that a format could not hold. Its strings are lent until the writer's next write.
 */
typedef struct placet_renaming {
  /**
   * One of the `PLACET_RENAMED_*`.
   */
  uint32_t subject;
  /**
   * The place or transition, or 0 for the net.
   */
  size_t node;
  /**
   * The text in the net.
   */
  struct placet_str old_text;
  /**
   * The text that was written.
   */
  struct placet_str new_text;
} placet_renaming;

/**
 * A step from one state to another.
 */
typedef struct placet_edge {
  /**
   * The state before.
   */
  size_t source;
  /**
   * The transition that fires, or `SIZE_MAX` if only time passes.
   */
  size_t transition;
  /**
   * The state after.
   */
  size_t target;
} placet_edge;

/**
 * An arc of a transition.
 */
typedef struct placet_arc {
  /**
   * The place at its other end.
   */
  size_t place;
  /**
   * Its weight.
   */
  uint64_t weight;
} placet_arc;

/**
 * Gets one successor, for this call only, and the group of the step. Returns `PLACET_OK` for the
 * next, or `PLACET_STOPPED` for no more. Any other status is a failure.
 */
typedef int32_t (*placet_emit)(void *context, size_t group, const uint64_t *next);

/**
 * A host's own next-state function. Each callback gives the same result for the same arguments.
 */
typedef struct placet_model_callbacks {
  /**
   * `sizeof(placet_model_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the model and every explorer of it are freed. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * The length of a state, at most 2^24.
   */
  size_t slot_count;
  /**
   * The number of groups, at most 2^24.
   */
  size_t group_count;
  /**
   * Writes the initial state to `state`, which starts as zeros.
   */
  int32_t (*initial_state)(void *user, uint64_t *state);
  /**
   * Calls `emit(context, group, next)` for each successor by a step of `group`, on this thread.
   * If that gives a status other than `PLACET_OK`, returns the status at once.
   */
  int32_t (*successors)(void *user,
                        size_t group,
                        const uint64_t *state,
                        placet_emit emit,
                        void *context);
  /**
   * Lends the name of a slot until the next callback. May be NULL.
   */
  struct placet_str (*slot_name)(void *user, size_t slot);
  /**
   * Lends the name of a group until the next callback. May be NULL.
   */
  struct placet_str (*group_name)(void *user, size_t group);
  /**
   * Whether the slot helps to decide the group's steps or what they write. If NULL, all do.
   */
  bool (*reads)(void *user, size_t group, size_t slot);
  /**
   * Whether a step of the group may change the slot. If NULL, any may change.
   */
  bool (*writes)(void *user, size_t group, size_t slot);
  /**
   * Not 0 if several threads may call these at once.
   */
  size_t thread_safe;
  /**
   * The number of labels, at most 2^24. A label is a condition on a state, which formulas can name.
   */
  size_t label_count;
  /**
   * Stores in `holds` whether the label holds in `state`. May be NULL if there is no label.
   */
  int32_t (*label)(void *user, size_t label, const uint64_t *state, bool *holds);
  /**
   * Lends the name of a label until the next callback. May be NULL.
   */
  struct placet_str (*label_name)(void *user, size_t label);
  /**
   * Whether the slot helps to decide if the label holds. If NULL, all do.
   */
  bool (*label_reads)(void *user, size_t label, size_t slot);
  /**
   * Whether the label holds wherever the group has a step, which helps stubborn sets. May be NULL.
   */
  bool (*is_guard)(void *user, size_t group, size_t label);
} placet_model_callbacks;

/**
 * A point of a drawing, or an offset. `x` grows to the right and `y` downward.
 */
typedef struct placet_position {
  /**
   * How far to the right.
   */
  double x;
  /**
   * How far down.
   */
  double y;
} placet_position;

/**
 * Where a place or a transition is drawn.
 */
typedef struct placet_spot {
  /**
   * The middle of the node.
   */
  struct placet_position centre;
  /**
   * From there to its name. Zero leaves that to whoever draws.
   */
  struct placet_position label;
} placet_spot;

/**
 * A variable or an array of a net.
 */
typedef struct placet_variable {
  /**
   * Its name, which the net lends.
   */
  struct placet_str name;
  /**
   * Its first position among the values of all variables.
   */
  size_t offset;
  /**
   * How many values it has.
   */
  size_t len;
  /**
   * Whether it takes an index.
   */
  bool is_array;
} placet_variable;

/**
 * Hears of each property as soon as it is decided.
 */
typedef struct placet_answer_callbacks {
  /**
   * `sizeof(placet_answer_callbacks)`.
   */
  size_t size;
  /**
   * Passed to each callback.
   */
  void *user;
  /**
   * Called when the check ends. May be NULL.
   */
  void (*destroy)(void *user);
  /**
   * Gets the property's position, and its answer for this call only. Any status but `PLACET_OK`
   * cancels the rest of the check.
   */
  int32_t (*decided)(void *user, size_t index, const struct placet_answer *answer);
} placet_answer_callbacks;

/**
 * Something that happens in a run.
 */
typedef struct placet_event {
  /**
   * What happens.
   */
  enum placet_event_kind kind;
  /**
   * The transition that it happens to.
   */
  size_t transition;
  /**
   * The milliseconds since the run began, or the number of the step.
   */
  double time;
} placet_event;

/**
 * A place or a transition, with its weight.
 */
typedef struct placet_weighted_node {
  /**
   * The place or the transition.
   */
  size_t node;
  /**
   * Never 0.
   */
  int64_t weight;
} placet_weighted_node;

/**
 * A figure, and the most by which it can be off.
 */
typedef struct placet_bounded {
  /**
   * The figure.
   */
  double value;
  /**
   * The bound, which is 0 if the figure is the `double` nearest to an exact fraction.
   */
  double error;
} placet_bounded;

/**
 * The mean of a figure over the runs.
 */
typedef struct placet_estimate {
  /**
   * The mean.
   */
  double mean;
  /**
   * Half the width of its confidence interval, which is infinite for one run.
   */
  double margin;
} placet_estimate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, as `major.minor.patch`.
 */
struct placet_str placet_version(void);

/**
 * The text of a NUL-terminated string, for passing to placet.
 */
struct placet_str placet_cstr(const char *text);

/**
 * Lends the text.
 */
struct placet_str placet_text_str(const struct placet_text *text);

/**
 * Frees the text.
 */
void placet_text_free(struct placet_text *text);

/**
 * A budget without limits.
 */
struct placet_budget *placet_budget_new(void);

/**
 * Gives each call this much wall-clock time.
 */
enum placet_status placet_budget_set_time_limit(struct placet_budget *budget,
                                                double seconds,
                                                struct placet_error **error);

/**
 * Limits the bytes in the tables that each call builds.
 */
enum placet_status placet_budget_set_memory_limit(struct placet_budget *budget,
                                                  uint64_t bytes,
                                                  struct placet_error **error);

/**
 * Limits the resident memory of the whole process, whoever uses it.
 */
enum placet_status placet_budget_set_process_memory_limit(struct placet_budget *budget,
                                                          uint64_t bytes,
                                                          struct placet_error **error);

/**
 * Limits the states, or an engine's nearest equivalent, that each call stores.
 */
enum placet_status placet_budget_set_state_limit(struct placet_budget *budget,
                                                 uint64_t states,
                                                 struct placet_error **error);

/**
 * Reports progress to `callbacks`, on the thread of each call that uses the budget.
 */
enum placet_status placet_budget_set_progress(struct placet_budget *budget,
                                              const struct placet_progress_callbacks *callbacks,
                                              struct placet_error **error);

/**
 * Stops every call that uses the budget, now or later. Safe from any thread or signal handler.
 */
void placet_budget_cancel(const struct placet_budget *budget);

/**
 * Frees the budget.
 */
void placet_budget_free(struct placet_budget *budget);

/**
 * The status that the failed call returned.
 */
enum placet_status placet_error_status(const struct placet_error *error);

/**
 * The explanation, led by the file, line and column where those are known.
 */
struct placet_str placet_error_message(const struct placet_error *error);

/**
 * The line at fault, counted from 1, or 0.
 */
size_t placet_error_line(const struct placet_error *error);

/**
 * The column at fault, counted from 1, or 0.
 */
size_t placet_error_column(const struct placet_error *error);

/**
 * Whether one place is at fault. If so it is stored in `place`.
 */
bool placet_error_place(const struct placet_error *error, size_t *place);

/**
 * Lends the firings that lead to the fault, or NULL.
 */
const struct placet_trace *placet_error_trace(const struct placet_error *error);

/**
 * Frees the error.
 */
void placet_error_free(struct placet_error *error);

/**
 * Answers each property, gathers evidence for each verdict, and checks it. A verdict for which
 * that fails stands, but is not certified. A coloured net is unfolded first.
 */
enum placet_status placet_checker_certify(const struct placet_checker *checker,
                                          const struct placet_properties *properties,
                                          const struct placet_budget *budget,
                                          struct placet_certified **out,
                                          struct placet_error **error);

/**
 * The answers. Their witnesses are runs of `placet_certificate_net`.
 */
enum placet_status placet_certified_answers(const struct placet_certified *certified,
                                            struct placet_answers **out,
                                            struct placet_error **error);

/**
 * The certificate, with a claim for each property that is certified, in their order.
 */
enum placet_status placet_certified_certificate(const struct placet_certified *certified,
                                                struct placet_certificate **out,
                                                struct placet_error **error);

/**
 * Whether the certificate proves the verdict on the property at this position.
 */
bool placet_certified_is_certified(const struct placet_certified *certified, size_t index);

/**
 * Why the property at this position is not certified. The text is empty if it is.
 */
enum placet_status placet_certified_reason(const struct placet_certified *certified,
                                           size_t index,
                                           struct placet_text **out,
                                           struct placet_error **error);

/**
 * Why the verdict on the property at this position holds. The text is empty unless that rests on
 * a few short invariants.
 */
enum placet_status placet_certified_explanation(const struct placet_certified *certified,
                                                size_t index,
                                                struct placet_text **out,
                                                struct placet_error **error);

/**
 * The answers with what is certified, as `placet check --certificate` prints them.
 */
enum placet_status placet_report_of_certified(const struct placet_certified *certified,
                                              struct placet_report **out,
                                              struct placet_error **error);

/**
 * Frees the result.
 */
void placet_certified_free(struct placet_certified *certified);

/**
 * Reads a text as a certificate for `net`. Reading does not check it.
 */
enum placet_status placet_certificate_parse(struct placet_str text,
                                            const struct placet_net *net,
                                            const struct placet_budget *budget,
                                            struct placet_certificate **out,
                                            struct placet_error **error);

/**
 * Reads a file, which may be gzipped, as a certificate for `net`. Reading does not check it.
 */
enum placet_status placet_certificate_read_file(struct placet_str path,
                                                const struct placet_net *net,
                                                const struct placet_budget *budget,
                                                struct placet_certificate **out,
                                                struct placet_error **error);

/**
 * Succeeds if the certificate proves all of its claims. If it does not, the status is
 * `PLACET_ERROR_INVALID`, and the message names the obligation that fails.
 */
enum placet_status placet_certificate_check(const struct placet_certificate *certificate,
                                            const struct placet_budget *budget,
                                            struct placet_error **error);

/**
 * Checks the certificate, and gives the outcome as `placet certify` prints it.
 */
enum placet_status placet_report_of_certificate(const struct placet_certificate *certificate,
                                                const struct placet_budget *budget,
                                                struct placet_report **out,
                                                struct placet_error **error);

/**
 * The net that the claims are about. That is the unfolding of a coloured one.
 */
enum placet_status placet_certificate_net(const struct placet_certificate *certificate,
                                          struct placet_net **out,
                                          struct placet_error **error);

/**
 * The property of each claim, in order. Its name is only a label, and no part of what is proved.
 */
enum placet_status placet_certificate_properties(const struct placet_certificate *certificate,
                                                 struct placet_properties **out,
                                                 struct placet_error **error);

/**
 * The verdict of the claim at this position, or unknown if there is none.
 */
enum placet_verdict placet_certificate_verdict(const struct placet_certificate *certificate,
                                               size_t index);

/**
 * The bound that the claim at this position states, in decimal. The text is empty if it has none.
 */
enum placet_status placet_certificate_value(const struct placet_certificate *certificate,
                                            size_t index,
                                            struct placet_text **out,
                                            struct placet_error **error);

/**
 * Writes the certificate as text.
 */
enum placet_status placet_certificate_write(const struct placet_certificate *certificate,
                                            const struct placet_output_callbacks *output,
                                            const struct placet_budget *budget,
                                            struct placet_error **error);

/**
 * Writes the certificate to a file. If that fails, an old file stays whole.
 */
enum placet_status placet_certificate_write_file(const struct placet_certificate *certificate,
                                                 struct placet_str path,
                                                 const struct placet_budget *budget,
                                                 struct placet_error **error);

/**
 * Writes the obligations as an SMT-LIB script. The claims hold if a solver answers `unsat` to
 * each of its checks. A net with guards or priorities is refused.
 */
enum placet_status placet_certificate_write_smt(const struct placet_certificate *certificate,
                                                const struct placet_output_callbacks *output,
                                                const struct placet_budget *budget,
                                                struct placet_error **error);

/**
 * Frees the certificate.
 */
void placet_certificate_free(struct placet_certificate *certificate);

/**
 * Process number `process`, counted from 0, of those that listen at the `count` addresses. Each is
 * `host:port`. Nothing is opened before a search begins, and nothing stays open after it.
 */
enum placet_status placet_cluster_new(const struct placet_str *addresses,
                                      size_t count,
                                      size_t process,
                                      struct placet_cluster **out,
                                      struct placet_error **error);

/**
 * `placet_cluster_new` with the addresses in a file, one on each line.
 */
enum placet_status placet_cluster_read_file(struct placet_str path,
                                            size_t process,
                                            const struct placet_budget *budget,
                                            struct placet_cluster **out,
                                            struct placet_error **error);

/**
 * Searches on this many threads, unless the model is not thread-safe. Every process needs the
 * same number. Two more threads for each other process carry the traffic.
 */
enum placet_status placet_cluster_set_threads(struct placet_cluster *cluster,
                                              size_t threads,
                                              struct placet_error **error);

/**
 * Waits this long for the other processes to arrive. The default is 8 seconds.
 */
enum placet_status placet_cluster_set_wait(struct placet_cluster *cluster,
                                           double seconds,
                                           struct placet_error **error);

/**
 * Writes a checkpoint to `folder` every so many `seconds`, and when the time or the state limit or
 * a cancellation ends the search. A search resumes from the last checkpoint there.
 */
enum placet_status placet_cluster_set_checkpoints(struct placet_cluster *cluster,
                                                  struct placet_str folder,
                                                  double seconds,
                                                  struct placet_error **error);

/**
 * Skips the watch for unboundedness, which can cost 8 bytes a state.
 */
enum placet_status placet_cluster_set_assume_bounded(struct placet_cluster *cluster,
                                                     bool assume,
                                                     struct placet_error **error);

/**
 * Gives a model a text that changes whenever its steps do, such as its version and its parameters.
 * Without one, processes and checkpoints tell models apart only by their names and one short run.
 */
enum placet_status placet_cluster_set_model_identity(struct placet_cluster *cluster,
                                                     struct placet_str identity,
                                                     struct placet_error **error);

/**
 * Counts a net's states and edges. It heeds variables and priorities, and refuses times and colours.
 */
enum placet_status placet_cluster_count(const struct placet_cluster *cluster,
                                        const struct placet_net *net,
                                        const struct placet_budget *budget,
                                        struct placet_summary **out,
                                        struct placet_error **error);

/**
 * Answers questions of deadlock, reachability, invariance and bounds. Others are unknown.
 */
enum placet_status placet_cluster_check(const struct placet_cluster *cluster,
                                        const struct placet_net *net,
                                        const struct placet_properties *properties,
                                        const struct placet_budget *budget,
                                        struct placet_answers **out,
                                        struct placet_error **error);

/**
 * `placet_cluster_count` for any model. A slot counts as a place, and its value as tokens.
 */
enum placet_status placet_cluster_count_model(const struct placet_cluster *cluster,
                                              const struct placet_model *model,
                                              const struct placet_budget *budget,
                                              struct placet_summary **out,
                                              struct placet_error **error);

/**
 * `placet_cluster_check` for any model. The properties speak of `placet_model_checker_names`, and
 * `placet_answer_path` has the states of a witness.
 */
enum placet_status placet_cluster_check_model(const struct placet_cluster *cluster,
                                              const struct placet_model *model,
                                              const struct placet_properties *properties,
                                              const struct placet_budget *budget,
                                              struct placet_answers **out,
                                              struct placet_error **error);

/**
 * Frees the cluster.
 */
void placet_cluster_free(struct placet_cluster *cluster);

/**
 * Decides a machine with the fast engine.
 */
enum placet_status placet_machine_check(const struct placet_machine *machine,
                                        const struct placet_budget *budget,
                                        struct placet_cover **out,
                                        struct placet_error **error);

/**
 * As `placet_machine_check`, but goes on until a counterexample is proved to have the fewest threads
 * and then the fewest steps, or the budget ends.
 */
enum placet_status placet_machine_check_minimal(const struct placet_machine *machine,
                                                const struct placet_budget *budget,
                                                struct placet_cover **out,
                                                struct placet_error **error);

/**
 * Decides a machine with Babylon's `algorithm` 1, 2 or 3 over a provider of sets, with or without
 * pruning by invariants. The result has a profile.
 */
enum placet_status placet_machine_search(const struct placet_machine *machine,
                                         struct placet_sets *sets,
                                         uint32_t algorithm,
                                         bool pruning,
                                         const struct placet_budget *budget,
                                         struct placet_cover **out,
                                         struct placet_error **error);

/**
 * Succeeds if the text of a `certificate` proves the machine safe. If it does not, the status is
 * `PLACET_ERROR_INVALID` and the message says what fails.
 */
enum placet_status placet_machine_certify(const struct placet_machine *machine,
                                          struct placet_str certificate,
                                          const struct placet_budget *budget,
                                          struct placet_error **error);

/**
 * Whether the target can be reached.
 */
enum placet_safety placet_cover_verdict(const struct placet_cover *cover);

/**
 * Lends the reason for an unknown verdict.
 */
struct placet_str placet_cover_reason(const struct placet_cover *cover);

/**
 * The limit that left the verdict unknown, if one did.
 */
enum placet_stop placet_cover_stop(const struct placet_cover *cover);

/**
 * The text of the checked certificate of a safe verdict.
 */
enum placet_status placet_cover_certificate(const struct placet_cover *cover,
                                            struct placet_text **out,
                                            struct placet_error **error);

/**
 * Lends the state that the witness of an unsafe verdict starts in, a value for each variable, or NULL.
 */
const uint64_t *placet_cover_initial(const struct placet_cover *cover);

/**
 * The number of rules that the witness fires.
 */
size_t placet_cover_length(const struct placet_cover *cover);

/**
 * Lends the positions of the witness's rules, in firing order, or NULL.
 */
const size_t *placet_cover_rules(const struct placet_cover *cover);

/**
 * Whether it is proved that no counterexample has fewer threads, or else fewer tokens at its start.
 */
bool placet_cover_has_fewest_threads(const struct placet_cover *cover);

/**
 * Whether it is also proved that none with as many has fewer steps.
 */
bool placet_cover_has_fewest_steps(const struct placet_cover *cover);

/**
 * The number of threads in the counterexample to a thread program or to Global Machines.
 */
size_t placet_cover_thread_count(const struct placet_cover *cover);

/**
 * Lends the name of one of those threads, such as "Worker#2".
 */
struct placet_str placet_cover_thread_name(const struct placet_cover *cover, size_t thread);

/**
 * Whether that counterexample has a step at `index`. If so it is stored in `step`.
 */
bool placet_cover_thread_step(const struct placet_cover *cover,
                              size_t index,
                              struct placet_thread_step *step);

/**
 * As `placet_cover_thread_step`, for the steps that the threads of a deadlock cannot take.
 */
bool placet_cover_blocked_step(const struct placet_cover *cover,
                               size_t index,
                               struct placet_thread_step *step);

/**
 * What is wrong at the end of that counterexample.
 */
enum placet_thread_fault placet_cover_violation(const struct placet_cover *cover);

/**
 * The line of the assertion or property that this counterexample violates, or 0.
 */
size_t placet_cover_violated_line(const struct placet_cover *cover);

/**
 * Whether the result has a profile. If so it is stored in `out`.
 */
bool placet_cover_profile(const struct placet_cover *cover, struct placet_profile *out);

/**
 * Whether the profile has a service at `index`. If so it is stored in `out`.
 */
bool placet_cover_service(const struct placet_cover *cover,
                          size_t index,
                          struct placet_service_profile *out);

/**
 * Frees the result.
 */
void placet_cover_free(struct placet_cover *cover);

/**
 * The verdict with its counterexample, as `placet cover` prints it.
 */
enum placet_status placet_report_of_cover(const struct placet_cover *cover,
                                          struct placet_report **out,
                                          struct placet_error **error);

/**
 * Reads or compiles a text in one of the `PLACET_LANGUAGE_*` languages.
 */
enum placet_status placet_machine_parse(struct placet_str text,
                                        uint32_t language,
                                        const struct placet_budget *budget,
                                        struct placet_machine **out,
                                        struct placet_error **error);

/**
 * Reads a thread program (`.cbp`), Global Machines (`.gm`) or else the `.spec` language.
 */
enum placet_status placet_machine_read_file(struct placet_str path,
                                            const struct placet_budget *budget,
                                            struct placet_machine **out,
                                            struct placet_error **error);

/**
 * The machine with a variable for each place and a rule for each transition. The `count` places in
 * `replicated` start with their initial tokens or any greater number.
 */
enum placet_status placet_machine_from_net(const struct placet_net *net,
                                           const struct placet_formula *target,
                                           const size_t *replicated,
                                           size_t count,
                                           const struct placet_budget *budget,
                                           struct placet_machine **out,
                                           struct placet_error **error);

/**
 * Lends the name of a machine in the library of examples, or "" past the last one.
 */
struct placet_str placet_machine_example_name(size_t index);

/**
 * A machine from the library of examples, of a `size` from 1.
 */
enum placet_status placet_machine_example(struct placet_str name,
                                          uint64_t size,
                                          struct placet_machine **out,
                                          struct placet_error **error);

/**
 * Writes the machine in `PLACET_LANGUAGE_SPEC` or, if it was compiled from threads, in
 * `PLACET_LANGUAGE_GLOBAL_MACHINES`.
 */
enum placet_status placet_machine_text(const struct placet_machine *machine,
                                       uint32_t language,
                                       struct placet_text **out,
                                       struct placet_error **error);

/**
 * The number of variables, which is the length of a state.
 */
size_t placet_machine_variable_count(const struct placet_machine *machine);

/**
 * Lends the name of a variable.
 */
struct placet_str placet_machine_variable_name(const struct placet_machine *machine,
                                               size_t variable);

/**
 * Whether a variable is called `name`. If so it is stored in `variable`.
 */
bool placet_machine_find_variable(const struct placet_machine *machine,
                                  struct placet_str name,
                                  size_t *variable);

/**
 * The number of rules.
 */
size_t placet_machine_rule_count(const struct placet_machine *machine);

/**
 * Fires a rule in a `state` of `len` values, which is unchanged on failure.
 */
enum placet_status placet_machine_fire(const struct placet_machine *machine,
                                       size_t rule,
                                       uint64_t *state,
                                       size_t len,
                                       struct placet_error **error);

/**
 * Lends a warning about the text that the machine was read from, or "" past the last one.
 */
struct placet_str placet_machine_warning(const struct placet_machine *machine, size_t index);

/**
 * Frees the machine.
 */
void placet_machine_free(struct placet_machine *machine);

/**
 * The machine whose target also holds the deadlocks of its threads: the states in which no thread
 * can move although one has not finished. One that was not compiled from threads is refused.
 */
enum placet_status placet_machine_with_deadlock(const struct placet_machine *machine,
                                                const struct placet_budget *budget,
                                                struct placet_machine **out,
                                                struct placet_error **error);

/**
 * Where the rule at this position is among those of the text that it was read from. The two differ
 * after a guard with a sum, which gives a rule for each of its cases.
 */
size_t placet_machine_written_position(const struct placet_machine *machine, size_t rule);

/**
 * A builder with no variables.
 */
struct placet_machine_builder *placet_machine_builder_new(void);

/**
 * The variable called `name`, which is added if it is new.
 */
enum placet_status placet_machine_builder_add_variable(struct placet_machine_builder *builder,
                                                       struct placet_str name,
                                                       size_t *out,
                                                       struct placet_error **error);

/**
 * Adds a copy of a rule, after those that are there.
 */
enum placet_status placet_machine_builder_add_rule(struct placet_machine_builder *builder,
                                                   const struct placet_rule *rule,
                                                   struct placet_error **error);

/**
 * Adds initial states. A variable that `region` leaves free may start with any value.
 */
enum placet_status placet_machine_builder_add_initial(struct placet_machine_builder *builder,
                                                      struct placet_region region,
                                                      struct placet_error **error);

/**
 * Adds target states.
 */
enum placet_status placet_machine_builder_add_target(struct placet_machine_builder *builder,
                                                     struct placet_region region,
                                                     struct placet_error **error);

/**
 * Hints that no rule changes a weighted sum. The hint is verified before it is used.
 */
enum placet_status placet_machine_builder_add_invariant(struct placet_machine_builder *builder,
                                                        const struct placet_term *terms,
                                                        size_t count,
                                                        struct placet_error **error);

/**
 * Builds the machine. The builder stays as it is.
 */
enum placet_status placet_machine_builder_build(const struct placet_machine_builder *builder,
                                                struct placet_machine **out,
                                                struct placet_error **error);

/**
 * Frees the builder.
 */
void placet_machine_builder_free(struct placet_machine_builder *builder);

/**
 * An empty list.
 */
struct placet_regions *placet_regions_new(void);

/**
 * Adds a copy of `region`.
 */
enum placet_status placet_regions_add(struct placet_regions *regions,
                                      struct placet_region region,
                                      struct placet_error **error);

/**
 * Adds the boxes that make up the states from which `rule` leads into `region`.
 */
enum placet_status placet_regions_add_predecessors(struct placet_regions *regions,
                                                   const struct placet_rule *rule,
                                                   struct placet_region region,
                                                   const struct placet_budget *budget,
                                                   struct placet_error **error);

/**
 * The number of regions.
 */
size_t placet_regions_count(const struct placet_regions *regions);

/**
 * Lends a region, or one without bounds if there is none at `index`.
 */
struct placet_region placet_regions_get(const struct placet_regions *regions, size_t index);

/**
 * Frees a list that `placet_regions_new` made.
 */
void placet_regions_free(struct placet_regions *regions);

/**
 * The provider that keeps a set as an indexed antichain of boxes.
 */
struct placet_sets *placet_sets_antichains(void);

/**
 * The provider that keeps sets as interval sharing trees.
 */
struct placet_sets *placet_sets_sharing_trees(void);

/**
 * The provider with these callbacks.
 */
enum placet_status placet_sets_new(const struct placet_set_callbacks *callbacks,
                                   struct placet_sets **out,
                                   struct placet_error **error);

/**
 * Tests every service of a provider on a fixed series of small sets and rules. A breach of the
 * contract is `PLACET_ERROR_CALLBACK`, and the message names the service.
 */
enum placet_status placet_sets_check(struct placet_sets *sets,
                                     const struct placet_budget *budget,
                                     struct placet_error **error);

/**
 * Frees the provider.
 */
void placet_sets_free(struct placet_sets *sets);

/**
 * A diagnoser of the transitions in `faults`. Results list them in this order, without repeats.
 */
enum placet_status placet_diagnoser_new(const struct placet_net *net,
                                        const size_t *faults,
                                        size_t count,
                                        struct placet_diagnoser **out,
                                        struct placet_error **error);

/**
 * Sets the transitions that are not seen, besides the net's silent ones.
 */
enum placet_status placet_diagnoser_set_hidden(struct placet_diagnoser *diagnoser,
                                               const size_t *hidden,
                                               size_t count,
                                               struct placet_error **error);

/**
 * The status of each fault after `labels`, with explanations. `sensors` gives the sensor that saw
 * each label, and only the order within a sensor counts. If it is NULL, one sensor saw them all.
 */
enum placet_status placet_diagnoser_diagnose(const struct placet_diagnoser *diagnoser,
                                             const struct placet_str *labels,
                                             const size_t *sensors,
                                             size_t count,
                                             const struct placet_budget *budget,
                                             struct placet_diagnosis **out,
                                             struct placet_error **error);

/**
 * For each fault, whether no two endless runs show the same endless sequence of labels, one with
 * the fault and one without. On an unbounded net this may not end without a budget.
 */
enum placet_status placet_diagnoser_diagnosability(const struct placet_diagnoser *diagnoser,
                                                   const struct placet_budget *budget,
                                                   struct placet_diagnosability **out,
                                                   struct placet_error **error);

/**
 * Frees the diagnoser.
 */
void placet_diagnoser_free(struct placet_diagnoser *diagnoser);

/**
 * A monitor that has seen nothing yet.
 */
enum placet_status placet_monitor_new(const struct placet_diagnoser *diagnoser,
                                      struct placet_monitor **out,
                                      struct placet_error **error);

/**
 * Notes the next label of a sensor, which is any number. The work waits for the next question.
 */
enum placet_status placet_monitor_observe(struct placet_monitor *monitor,
                                          size_t sensor,
                                          struct placet_str label,
                                          struct placet_error **error);

/**
 * The status of each fault after the labels so far. `explains` asks for the explanations too,
 * which are as long as the observation.
 */
enum placet_status placet_monitor_diagnosis(struct placet_monitor *monitor,
                                            bool explains,
                                            const struct placet_budget *budget,
                                            struct placet_diagnosis **out,
                                            struct placet_error **error);

/**
 * Frees the monitor.
 */
void placet_monitor_free(struct placet_monitor *monitor);

/**
 * Whether some run shows exactly the labels that were seen.
 */
enum placet_verdict placet_diagnosis_explained(const struct placet_diagnosis *diagnosis);

/**
 * Lends the reason why that or a status is unknown, which is empty if all are known.
 */
struct placet_str placet_diagnosis_reason(const struct placet_diagnosis *diagnosis);

/**
 * Lends the first label seen that no visible transition has, which is empty if there is none.
 */
struct placet_str placet_diagnosis_unknown_label(const struct placet_diagnosis *diagnosis);

/**
 * Lends one explanation, or NULL.
 */
const struct placet_trace *placet_diagnosis_explanation(const struct placet_diagnosis *diagnosis);

/**
 * The number of faults.
 */
size_t placet_diagnosis_count(const struct placet_diagnosis *diagnosis);

/**
 * The transition of the fault at `position`, or `SIZE_MAX` if there is none.
 */
size_t placet_diagnosis_fault(const struct placet_diagnosis *diagnosis, size_t position);

/**
 * One of the `PLACET_FAULT_*`, for the fault at `position`.
 */
uint32_t placet_diagnosis_status(const struct placet_diagnosis *diagnosis, size_t position);

/**
 * Lends an explanation that `fires` the fault at `position`, or one that does not, or NULL.
 */
const struct placet_trace *placet_diagnosis_run(const struct placet_diagnosis *diagnosis,
                                                size_t position,
                                                bool fires);

/**
 * The statuses with their explanations, as `placet diagnose` prints them.
 */
enum placet_status placet_report_of_diagnosis(const struct placet_diagnosis *diagnosis,
                                              struct placet_report **out,
                                              struct placet_error **error);

/**
 * Frees the result.
 */
void placet_diagnosis_free(struct placet_diagnosis *diagnosis);

/**
 * The number of faults.
 */
size_t placet_diagnosability_count(const struct placet_diagnosability *result);

/**
 * The transition of the fault at `position`, or `SIZE_MAX` if there is none.
 */
size_t placet_diagnosability_fault(const struct placet_diagnosability *result, size_t position);

/**
 * Whether the fault at `position` is diagnosable.
 */
enum placet_verdict placet_diagnosability_verdict(const struct placet_diagnosability *result,
                                                  size_t position);

/**
 * Lends the reason why that verdict is unknown, which is empty if it is known.
 */
struct placet_str placet_diagnosability_reason(const struct placet_diagnosability *result,
                                               size_t position);

/**
 * Lends, of the two endless runs that look alike, the one that `fires` the fault at `position` or
 * the other. NULL if there are none.
 */
const struct placet_trace *placet_diagnosability_run(const struct placet_diagnosability *result,
                                                     size_t position,
                                                     bool fires);

/**
 * The verdicts with their runs, as `placet diagnose --diagnosability` prints them.
 */
enum placet_status placet_report_of_diagnosability(const struct placet_diagnosability *result,
                                                   struct placet_report **out,
                                                   struct placet_error **error);

/**
 * Frees the result.
 */
void placet_diagnosability_free(struct placet_diagnosability *result);

/**
 * Answers questions of reachability about a net, which may be unbounded, by backward search.
 */
enum placet_status placet_backward_check(const struct placet_net *net,
                                         const struct placet_properties *properties,
                                         const struct placet_budget *budget,
                                         struct placet_answers **out,
                                         struct placet_error **error);

/**
 * Answers what the state equation with traps can, without visiting states.
 */
enum placet_status placet_state_equation_check(const struct placet_net *net,
                                               const struct placet_properties *properties,
                                               const struct placet_budget *budget,
                                               struct placet_answers **out,
                                               struct placet_error **error);

/**
 * Answers questions of reachability by best-first search with stubborn sets, and checks other CTL
 * formulas on the fly.
 */
enum placet_status placet_guided_search_check(const struct placet_net *net,
                                              const struct placet_properties *properties,
                                              const struct placet_budget *budget,
                                              struct placet_answers **out,
                                              struct placet_error **error);

/**
 * Looks for witnesses by random walks. What has none is tried until the budget ends, or for ten
 * million steps if that limits neither time nor states.
 */
enum placet_status placet_walker_check(const struct placet_net *net,
                                       uint64_t seed,
                                       const struct placet_properties *properties,
                                       const struct placet_budget *budget,
                                       struct placet_answers **out,
                                       struct placet_error **error);

/**
 * An engine for `net` that tries several orders of the places, and finds witnesses.
 */
enum placet_status placet_symbolic_new(const struct placet_net *net,
                                       struct placet_symbolic **out,
                                       struct placet_error **error);

/**
 * Uses only this order, from the root of the diagram down. A run fails unless it lists each place once.
 */
enum placet_status placet_symbolic_set_order(struct placet_symbolic *engine,
                                             const size_t *places,
                                             size_t count,
                                             struct placet_error **error);

/**
 * Whether to look for witnesses, which can take longer than the verdicts.
 */
enum placet_status placet_symbolic_set_witnesses(struct placet_symbolic *engine,
                                                 bool wanted,
                                                 struct placet_error **error);

/**
 * Counts the state space. There is no partial result, so the call fails if its budget ends, as it
 * will on an unbounded net.
 */
enum placet_status placet_symbolic_count(const struct placet_symbolic *engine,
                                         const struct placet_budget *budget,
                                         struct placet_summary **out,
                                         struct placet_error **error);

/**
 * Answers each property, of any kind.
 */
enum placet_status placet_symbolic_check(const struct placet_symbolic *engine,
                                         const struct placet_properties *properties,
                                         const struct placet_budget *budget,
                                         struct placet_answers **out,
                                         struct placet_error **error);

/**
 * Frees the engine.
 */
void placet_symbolic_free(struct placet_symbolic *engine);

/**
 * An encoding that calls `callbacks`.
 */
enum placet_status placet_encoding_new(const struct placet_encoding_callbacks *callbacks,
                                       struct placet_encoding **out,
                                       struct placet_error **error);

/**
 * Tests the encoding on the first 100,000 reachable markings of `net`. If it breaks its contract,
 * the status is `PLACET_ERROR_CALLBACK` and the error has the trace to the marking.
 */
enum placet_status placet_encoding_check(const struct placet_encoding *encoding,
                                         const struct placet_net *net,
                                         const struct placet_budget *budget,
                                         struct placet_error **error);

/**
 * Frees the encoding.
 */
void placet_encoding_free(struct placet_encoding *encoding);

/**
 * An explorer that goes breadth first on the caller's thread, and chooses its own encoding.
 */
enum placet_status placet_explorer_new(const struct placet_net *net,
                                       struct placet_explorer **out,
                                       struct placet_error **error);

/**
 * Sets the order of the search to one of `PLACET_SEARCH_*`.
 */
enum placet_status placet_explorer_set_order(struct placet_explorer *explorer,
                                             uint32_t order,
                                             struct placet_error **error);

/**
 * Uses up to this many threads, unless a callback that is not thread-safe takes part.
 */
enum placet_status placet_explorer_set_threads(struct placet_explorer *explorer,
                                               size_t threads,
                                               struct placet_error **error);

/**
 * Stores markings in one of `PLACET_ENCODING_*`. If a bit, a byte or a word overflows, the search
 * fails with the place and a trace.
 */
enum placet_status placet_explorer_set_encoding(struct placet_explorer *explorer,
                                                uint32_t encoding,
                                                struct placet_error **error);

/**
 * Stores markings in the caller's own encoding, which the explorer keeps alive.
 */
enum placet_status placet_explorer_set_custom_encoding(struct placet_explorer *explorer,
                                                       const struct placet_encoding *encoding,
                                                       struct placet_error **error);

/**
 * Skips the watch for unboundedness. An unbounded net then runs until the budget ends.
 */
enum placet_status placet_explorer_set_assume_bounded(struct placet_explorer *explorer,
                                                      bool assume,
                                                      struct placet_error **error);

/**
 * Counts states and edges, and keeps neither.
 */
enum placet_status placet_explorer_count(const struct placet_explorer *explorer,
                                         const struct placet_budget *budget,
                                         struct placet_summary **out,
                                         struct placet_error **error);

/**
 * Keeps every state and edge. Unless `summary` is NULL, it gets a handle that says how the search
 * ended.
 */
enum placet_status placet_explorer_graph(const struct placet_explorer *explorer,
                                         const struct placet_budget *budget,
                                         struct placet_graph **out,
                                         struct placet_summary **summary,
                                         struct placet_error **error);

/**
 * Answers each property, with a replayed witness where there is one.
 */
enum placet_status placet_explorer_check(const struct placet_explorer *explorer,
                                         const struct placet_properties *properties,
                                         const struct placet_budget *budget,
                                         struct placet_answers **out,
                                         struct placet_error **error);

/**
 * Lends the tokens in each place.
 */
const uint64_t *placet_state_marking(const struct placet_state *state);

/**
 * The number of transitions that can fire.
 */
size_t placet_state_enabled_count(const struct placet_state *state);

/**
 * One of the transitions that can fire, which are in order.
 */
enum placet_status placet_state_enabled(const struct placet_state *state,
                                        size_t index,
                                        size_t *out,
                                        struct placet_error **error);

/**
 * The firings by which the search came here.
 */
enum placet_status placet_state_trace(const struct placet_state *state,
                                      struct placet_trace **out,
                                      struct placet_error **error);

/**
 * Shows each reachable marking to `visitor`.
 */
enum placet_status placet_explorer_visit(const struct placet_explorer *explorer,
                                         const struct placet_visitor *visitor,
                                         const struct placet_budget *budget,
                                         struct placet_summary **out,
                                         struct placet_error **error);

/**
 * Frees the explorer.
 */
void placet_explorer_free(struct placet_explorer *explorer);

/**
 * Builds the merged process, or as much of it as the budget allows: from the prefix, unless that
 * is too large or `directly` is set. Nets are refused as by `placet_unfolder_unfold`.
 */
enum placet_status placet_unfolder_merge(const struct placet_unfolder *unfolder,
                                         bool directly,
                                         const struct placet_budget *budget,
                                         struct placet_merged **out,
                                         struct placet_error **error);

/**
 * Fuses the conditions of a prefix that have one place and one depth, and then the events that agree.
 */
enum placet_status placet_prefix_merge(const struct placet_prefix *prefix,
                                       const struct placet_budget *budget,
                                       struct placet_merged **out,
                                       struct placet_error **error);

/**
 * Why the process is not complete, if it is not.
 */
enum placet_stop placet_merged_stop(const struct placet_merged *merged);

/**
 * Whether it comes from the direct construction.
 */
bool placet_merged_is_direct(const struct placet_merged *merged);

/**
 * The number of events, cut-offs included.
 */
size_t placet_merged_event_count(const struct placet_merged *merged);

/**
 * The number of conditions.
 */
size_t placet_merged_condition_count(const struct placet_merged *merged);

/**
 * The number of events that are cut-offs.
 */
size_t placet_merged_cutoff_count(const struct placet_merged *merged);

/**
 * The transition of which the event is an occurrence.
 */
enum placet_status placet_merged_transition(const struct placet_merged *merged,
                                            size_t event,
                                            size_t *out,
                                            struct placet_error **error);

/**
 * Whether the event is a cut-off, which no marking needs.
 */
bool placet_merged_is_cutoff(const struct placet_merged *merged, size_t event);

/**
 * The event's `PLACET_PREFIX_PRESET`, `PLACET_PREFIX_CONTEXT` or `PLACET_PREFIX_POSTSET`.
 */
enum placet_status placet_merged_conditions(const struct placet_merged *merged,
                                            uint32_t which,
                                            size_t event,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * The place of `placet_merged_unfolded_net` in which the condition is a token.
 */
enum placet_status placet_merged_place(const struct placet_merged *merged,
                                       size_t condition,
                                       size_t *out,
                                       struct placet_error **error);

/**
 * Which token of its place the condition is, counted from 1. It is 0 if there is no such condition.
 */
size_t placet_merged_depth(const struct placet_merged *merged, size_t condition);

/**
 * Whether the condition is a token of the initial marking.
 */
bool placet_merged_is_initial(const struct placet_merged *merged, size_t condition);

/**
 * The net that was unfolded, after its read arcs were encoded.
 */
enum placet_status placet_merged_unfolded_net(const struct placet_merged *merged,
                                              struct placet_net **out,
                                              struct placet_error **error);

/**
 * The process as a net, with a place for each condition and a transition for each event.
 */
enum placet_status placet_merged_to_net(const struct placet_merged *merged,
                                        struct placet_net **out,
                                        struct placet_error **error);

/**
 * A solver for questions on the markings that the process represents.
 */
enum placet_status placet_merged_solver(const struct placet_merged *merged,
                                        struct placet_prefix_solver **out,
                                        struct placet_error **error);

/**
 * The size of a merged process of `net`, as `placet unfold --merge` prints it.
 */
enum placet_status placet_report_of_merged(const struct placet_net *net,
                                           const struct placet_merged *merged,
                                           struct placet_report **out,
                                           struct placet_error **error);

/**
 * A picture of the events and conditions of a merged process.
 */
enum placet_status placet_picture_of_merged(const struct placet_merged *merged,
                                            struct placet_picture **out,
                                            struct placet_error **error);

/**
 * Frees the process.
 */
void placet_merged_free(struct placet_merged *merged);

/**
 * An explorer that goes breadth first on the caller's thread.
 */
enum placet_status placet_model_explorer_new(const struct placet_model *model,
                                             struct placet_model_explorer **out,
                                             struct placet_error **error);

/**
 * Sets the order of the search to one of `PLACET_SEARCH_*`.
 */
enum placet_status placet_model_explorer_set_order(struct placet_model_explorer *explorer,
                                                   uint32_t order,
                                                   struct placet_error **error);

/**
 * Uses up to this many threads, unless a callback that is not thread-safe takes part.
 */
enum placet_status placet_model_explorer_set_threads(struct placet_model_explorer *explorer,
                                                     size_t threads,
                                                     struct placet_error **error);

/**
 * Counts states and edges, and keeps neither.
 */
enum placet_status placet_model_explorer_count(const struct placet_model_explorer *explorer,
                                               const struct placet_budget *budget,
                                               struct placet_summary **out,
                                               struct placet_error **error);

/**
 * Shows each reachable state to `visitor`.
 */
enum placet_status placet_model_explorer_visit(const struct placet_model_explorer *explorer,
                                               const struct placet_model_visitor *visitor,
                                               const struct placet_budget *budget,
                                               struct placet_summary **out,
                                               struct placet_error **error);

/**
 * Frees the explorer.
 */
void placet_model_explorer_free(struct placet_model_explorer *explorer);

/**
 * Lends the value in each slot.
 */
const uint64_t *placet_model_state_slots(const struct placet_model_state *state);

/**
 * The number of steps that leave the state.
 */
size_t placet_model_state_successor_count(const struct placet_model_state *state);

/**
 * The steps by which the search came here, replayed on the model.
 */
enum placet_status placet_model_state_path(const struct placet_model_state *state,
                                           struct placet_model_path **out,
                                           struct placet_error **error);

/**
 * The number of steps.
 */
size_t placet_model_path_length(const struct placet_model_path *path);

/**
 * Lends the group of each step.
 */
const size_t *placet_model_path_groups(const struct placet_model_path *path);

/**
 * Lends the state after this many steps, or NULL.
 */
const uint64_t *placet_model_path_state(const struct placet_model_path *path, size_t steps);

/**
 * Whether the path ends in a part that repeats. If so its first position is stored in `start`; if
 * that is the length, the last state has no step.
 */
bool placet_model_path_loop_start(const struct placet_model_path *path, size_t *start);

/**
 * Frees a path that a call returned through `out`, never one that was lent.
 */
void placet_model_path_free(struct placet_model_path *path);

/**
 * Builds the coverability graph, which is partial if the budget ends. Nets with inhibitor arcs,
 * reset arcs or capacities are refused.
 */
enum placet_status placet_net_coverability_graph(const struct placet_net *net,
                                                 const struct placet_budget *budget,
                                                 struct placet_graph **out,
                                                 struct placet_error **error);

/**
 * Finds the minimal coverability set.
 */
enum placet_status placet_net_coverability_set(const struct placet_net *net,
                                               const struct placet_budget *budget,
                                               struct placet_coverability_set **out,
                                               struct placet_error **error);

/**
 * The number of markings.
 */
size_t placet_coverability_set_count(const struct placet_coverability_set *set);

/**
 * Stores one of the markings, as `placet_graph_marking` does.
 */
enum placet_status placet_coverability_set_marking(const struct placet_coverability_set *set,
                                                   size_t index,
                                                   uint64_t *tokens,
                                                   bool *omega,
                                                   size_t len,
                                                   struct placet_error **error);

/**
 * Frees the set.
 */
void placet_coverability_set_free(struct placet_coverability_set *set);

/**
 * The markings, as `placet coverability` prints them.
 */
enum placet_status placet_report_of_coverability_set(const struct placet_coverability_set *set,
                                                     struct placet_report **out,
                                                     struct placet_error **error);

/**
 * Why the prefix is not complete, if it is not.
 */
enum placet_stop placet_prefix_stop(const struct placet_prefix *prefix);

/**
 * The number of events, cut-offs included. An event's causes have smaller numbers.
 */
size_t placet_prefix_event_count(const struct placet_prefix *prefix);

/**
 * The number of conditions.
 */
size_t placet_prefix_condition_count(const struct placet_prefix *prefix);

/**
 * The number of histories.
 */
size_t placet_prefix_history_count(const struct placet_prefix *prefix);

/**
 * The number of histories that are cut-offs.
 */
size_t placet_prefix_cutoff_count(const struct placet_prefix *prefix);

/**
 * The transition of which the event is an occurrence.
 */
enum placet_status placet_prefix_transition(const struct placet_prefix *prefix,
                                            size_t event,
                                            size_t *out,
                                            struct placet_error **error);

/**
 * The place of `placet_prefix_unfolded_net` in which the condition is a token.
 */
enum placet_status placet_prefix_place(const struct placet_prefix *prefix,
                                       size_t condition,
                                       size_t *out,
                                       struct placet_error **error);

/**
 * Whether an event produces the condition. If so it is stored in `event`.
 */
bool placet_prefix_producer(const struct placet_prefix *prefix, size_t condition, size_t *event);

/**
 * Whether all of the event's histories are cut-offs.
 */
bool placet_prefix_is_cutoff(const struct placet_prefix *prefix, size_t event);

/**
 * Whether a smaller history, or the empty one, reaches the same marking.
 */
bool placet_prefix_is_cutoff_history(const struct placet_prefix *prefix, size_t history);

/**
 * Copies one of the `PLACET_PREFIX_*` lists of the event, condition or history `id` to `items`, as
 * far as `capacity` allows, and stores its whole length in `length`.
 */
enum placet_status placet_prefix_list(const struct placet_prefix *prefix,
                                      uint32_t which,
                                      size_t id,
                                      size_t *items,
                                      size_t capacity,
                                      size_t *length,
                                      struct placet_error **error);

/**
 * The net that was unfolded, after its read arcs were encoded.
 */
enum placet_status placet_prefix_unfolded_net(const struct placet_prefix *prefix,
                                              struct placet_net **out,
                                              struct placet_error **error);

/**
 * The prefix as a net, with a place for each condition and a transition for each event.
 */
enum placet_status placet_prefix_to_net(const struct placet_prefix *prefix,
                                        struct placet_net **out,
                                        struct placet_error **error);

/**
 * Frees the prefix.
 */
void placet_prefix_free(struct placet_prefix *prefix);

/**
 * The number of engines. Later versions add more, and may change their order.
 */
size_t placet_engine_count(void);

/**
 * Lends the name of an engine, such as `explicit`. Names stay the same in later versions.
 */
struct placet_str placet_engine_name(size_t index);

/**
 * Lends one line on how an engine works.
 */
struct placet_str placet_engine_summary(size_t index);

/**
 * Answers each property with the engine of this name alone, on the net as it is.
 */
enum placet_status placet_engine_check(struct placet_str name,
                                       const struct placet_net *net,
                                       const struct placet_properties *properties,
                                       const struct placet_budget *budget,
                                       struct placet_answers **out,
                                       struct placet_error **error);

/**
 * The net with its read arcs in one of the `PLACET_UNFOLD_ARCS_*` encodings. Ids are kept.
 */
enum placet_status placet_net_encode_reads(const struct placet_net *net,
                                           uint32_t arcs,
                                           struct placet_net **out,
                                           struct placet_error **error);

/**
 * The net with a read arc wherever a transition puts back exactly what it takes. Ids are kept.
 */
enum placet_status placet_net_loops_to_reads(const struct placet_net *net,
                                             struct placet_net **out,
                                             struct placet_error **error);

/**
 * An unfolder of `net` with the default options.
 */
enum placet_status placet_unfolder_new(const struct placet_net *net,
                                       struct placet_unfolder **out,
                                       struct placet_error **error);

/**
 * Chooses one of the `PLACET_UNFOLD_ORDER_*` orders.
 */
enum placet_status placet_unfolder_set_order(struct placet_unfolder *unfolder,
                                             uint32_t order,
                                             struct placet_error **error);

/**
 * Chooses one of the `PLACET_UNFOLD_ARCS_*` encodings.
 */
enum placet_status placet_unfolder_set_arcs(struct placet_unfolder *unfolder,
                                            uint32_t arcs,
                                            struct placet_error **error);

/**
 * Turns loops into read arcs before the encoding is applied.
 */
enum placet_status placet_unfolder_set_loops_as_reads(struct placet_unfolder *unfolder,
                                                      bool convert,
                                                      struct placet_error **error);

/**
 * Builds the prefix, or as much of it as the budget allows. For a net that is not 1-safe, the
 * error has the place and a trace.
 */
enum placet_status placet_unfolder_unfold(const struct placet_unfolder *unfolder,
                                          const struct placet_budget *budget,
                                          struct placet_prefix **out,
                                          struct placet_error **error);

/**
 * Unfolds once and answers each property.
 */
enum placet_status placet_unfolder_check(const struct placet_unfolder *unfolder,
                                         const struct placet_properties *properties,
                                         const struct placet_budget *budget,
                                         struct placet_answers **out,
                                         struct placet_error **error);

/**
 * Frees the unfolder.
 */
void placet_unfolder_free(struct placet_unfolder *unfolder);

/**
 * A solver for questions on the markings that the prefix represents.
 */
enum placet_status placet_prefix_solver_new(const struct placet_prefix *prefix,
                                            struct placet_prefix_solver **out,
                                            struct placet_error **error);

/**
 * Answers each property, and keeps what it learns for the next call. A prefix that is not
 * complete can show that a marking is reachable, but never that it is not.
 */
enum placet_status placet_prefix_solver_check(struct placet_prefix_solver *solver,
                                              const struct placet_properties *properties,
                                              const struct placet_budget *budget,
                                              struct placet_answers **out,
                                              struct placet_error **error);

/**
 * A DIMACS formula that is satisfiable exactly if the prefix has a marking that satisfies `goal`.
 */
enum placet_status placet_prefix_solver_dimacs(const struct placet_prefix_solver *solver,
                                               const struct placet_formula *goal,
                                               const struct placet_budget *budget,
                                               struct placet_text **out,
                                               struct placet_error **error);

/**
 * Frees the solver.
 */
void placet_prefix_solver_free(struct placet_prefix_solver *solver);

/**
 * A reader with no option set.
 */
struct placet_reader *placet_reader_new(void);

/**
 * Reads one of the `PLACET_FORMAT_*`, whatever the extension says.
 */
enum placet_status placet_reader_set_format(struct placet_reader *reader,
                                            uint32_t format,
                                            struct placet_error **error);

/**
 * Leaves a coloured net folded, with one node for each coloured node and `PLACET_ASPECT_COLOURS`.
 * Otherwise it is read as its unfolding. A checker takes a folded net, and need not unfold it all.
 */
enum placet_status placet_reader_keep_folded(struct placet_reader *reader,
                                             struct placet_error **error);

/**
 * Also reads the drawing of a PNML, GreatSPN or PEP file: see `placet_net_place_spot`.
 */
enum placet_status placet_reader_keep_placement(struct placet_reader *reader,
                                                struct placet_error **error);

/**
 * Overrides a constant of a `.pn` or TAPAAL file.
 */
enum placet_status placet_reader_define(struct placet_reader *reader,
                                        struct placet_str name,
                                        int64_t value,
                                        struct placet_error **error);

/**
 * Overrides a constant with a fraction or a time, such as "226.9" or "1.5 sec".
 */
enum placet_status placet_reader_define_time(struct placet_reader *reader,
                                             struct placet_str name,
                                             struct placet_str time,
                                             struct placet_error **error);

/**
 * Leaves a set of `PLACET_ASPECT_*` out of the net, although that can change verdicts.
 * `placet_net_dropped` then tells which of them the file had.
 */
enum placet_status placet_reader_ignore(struct placet_reader *reader,
                                        uint32_t aspects,
                                        struct placet_error **error);

/**
 * Picks one of several nets in a PNML file, by its id or by its position counted from 1.
 */
enum placet_status placet_reader_choose_net(struct placet_reader *reader,
                                            struct placet_str id,
                                            struct placet_error **error);

/**
 * Frees the reader.
 */
void placet_reader_free(struct placet_reader *reader);

/**
 * Reads the net in the file at `path`, which may be gzipped.
 */
enum placet_status placet_net_read_file(struct placet_str path,
                                        const struct placet_reader *reader,
                                        const struct placet_budget *budget,
                                        struct placet_net **out,
                                        struct placet_error **error);

/**
 * Reads the net in the `contents` of a file, which need not be UTF-8.
 */
enum placet_status placet_net_read_bytes(struct placet_str contents,
                                         const struct placet_reader *reader,
                                         const struct placet_budget *budget,
                                         struct placet_net **out,
                                         struct placet_error **error);

/**
 * A writer that takes the format from a file's extension, and writes PNML to a text.
 */
struct placet_writer *placet_writer_new(void);

/**
 * Writes one of the `PLACET_FORMAT_*`, whatever the extension says.
 */
enum placet_status placet_writer_set_format(struct placet_writer *writer,
                                            uint32_t format,
                                            struct placet_error **error);

/**
 * Writes each read arc as an input and an output arc, which keeps the state space.
 */
enum placet_status placet_writer_set_read_arcs_as_loops(struct placet_writer *writer,
                                                        bool as_loops,
                                                        struct placet_error **error);

/**
 * Creates or replaces the file at `path`, gzipped if its name ends in `.gz`. A net whose meaning
 * the format cannot hold is refused. If anything fails, an old file stays whole.
 */
enum placet_status placet_writer_write_file(struct placet_writer *writer,
                                            const struct placet_net *net,
                                            struct placet_str path,
                                            const struct placet_budget *budget,
                                            struct placet_error **error);

/**
 * Writes the net to a new text.
 */
enum placet_status placet_writer_write_text(struct placet_writer *writer,
                                            const struct placet_net *net,
                                            const struct placet_budget *budget,
                                            struct placet_text **out,
                                            struct placet_error **error);

/**
 * The number of texts that the last write had to change.
 */
size_t placet_writer_renaming_count(const struct placet_writer *writer);

/**
 * Whether the last write made a change number `index`. If so it is stored in `renaming`.
 */
bool placet_writer_renaming(const struct placet_writer *writer,
                            size_t index,
                            struct placet_renaming *renaming);

/**
 * Frees the writer.
 */
void placet_writer_free(struct placet_writer *writer);

/**
 * The length of the list.
 */
size_t placet_indexes_count(const struct placet_indexes *indexes);

/**
 * Lends the numbers.
 */
const size_t *placet_indexes_items(const struct placet_indexes *indexes);

/**
 * Frees a list that a call returned through `out`, never one that was lent.
 */
void placet_indexes_free(struct placet_indexes *indexes);

/**
 * What the graph's states stand for.
 */
enum placet_graph_kind placet_graph_get_kind(const struct placet_graph *graph);

/**
 * Whether every state has all of its edges.
 */
bool placet_graph_is_complete(const struct placet_graph *graph);

/**
 * The limit that cut the graph short, if one did.
 */
enum placet_stop placet_graph_stop(const struct placet_graph *graph);

/**
 * The number of states.
 */
size_t placet_graph_state_count(const struct placet_graph *graph);

/**
 * The number of edges.
 */
size_t placet_graph_edge_count(const struct placet_graph *graph);

/**
 * Whether the state's edges are known. In a partial graph some are not, and show none.
 */
bool placet_graph_is_expanded(const struct placet_graph *graph, size_t state);

/**
 * The net that the graph was built from.
 */
enum placet_status placet_graph_net(const struct placet_graph *graph,
                                    struct placet_net **out,
                                    struct placet_error **error);

/**
 * Stores a state's marking in `tokens`, and flags in `omega` the places that hold ω. Both have
 * `len` entries, one for each place. `omega` may be NULL unless the marking has ω.
 */
enum placet_status placet_graph_marking(const struct placet_graph *graph,
                                        size_t state,
                                        uint64_t *tokens,
                                        bool *omega,
                                        size_t len,
                                        struct placet_error **error);

/**
 * The places that hold tokens in a state, in order. On a large net this is much quicker than
 * `placet_graph_marking`.
 */
enum placet_status placet_graph_marked_places(const struct placet_graph *graph,
                                              size_t state,
                                              struct placet_indexes **out,
                                              struct placet_error **error);

/**
 * The tokens in one place of a state. If it holds ω they are 0, and `omega` is set. `omega` may be
 * NULL unless that is so.
 */
enum placet_status placet_graph_tokens(const struct placet_graph *graph,
                                       size_t state,
                                       size_t place,
                                       bool *omega,
                                       uint64_t *out,
                                       struct placet_error **error);

/**
 * The edge at a position. Edges are sorted by source.
 */
enum placet_status placet_graph_edge(const struct placet_graph *graph,
                                     size_t index,
                                     struct placet_edge *out,
                                     struct placet_error **error);

/**
 * The edges that leave a state, or with `incoming` those that enter it.
 */
enum placet_status placet_graph_edges_at(const struct placet_graph *graph,
                                         size_t state,
                                         bool incoming,
                                         struct placet_indexes **out,
                                         struct placet_error **error);

/**
 * The edges of a shortest path between two states. It is an error if there is none.
 */
enum placet_status placet_graph_shortest_path(const struct placet_graph *graph,
                                              size_t source,
                                              size_t target,
                                              struct placet_indexes **out,
                                              struct placet_error **error);

/**
 * The expanded states that no edge leaves.
 */
enum placet_status placet_graph_deadlocks(const struct placet_graph *graph,
                                          struct placet_indexes **out,
                                          struct placet_error **error);

/**
 * Answers each property about the net. What the graph cannot support is unknown.
 */
enum placet_status placet_graph_check(const struct placet_graph *graph,
                                      const struct placet_properties *properties,
                                      const struct placet_budget *budget,
                                      struct placet_answers **out,
                                      struct placet_error **error);

/**
 * The states in which a CTL formula holds, however a partial graph goes on.
 */
enum placet_status placet_graph_satisfying(const struct placet_graph *graph,
                                           const struct placet_formula *formula,
                                           const struct placet_budget *budget,
                                           struct placet_indexes **out,
                                           struct placet_error **error);

/**
 * Frees the graph.
 */
void placet_graph_free(struct placet_graph *graph);

/**
 * Finds the strongly connected components of a graph.
 */
enum placet_status placet_graph_components(const struct placet_graph *graph,
                                           const struct placet_budget *budget,
                                           struct placet_components **out,
                                           struct placet_error **error);

/**
 * The transitions that never fire. A partial graph gives an error.
 */
enum placet_status placet_graph_dead_transitions(const struct placet_graph *graph,
                                                 struct placet_indexes **out,
                                                 struct placet_error **error);

/**
 * The number of components.
 */
size_t placet_components_count(const struct placet_components *components);

/**
 * The component that holds a state.
 */
enum placet_status placet_components_of(const struct placet_components *components,
                                        size_t state,
                                        size_t *out,
                                        struct placet_error **error);

/**
 * The states of a component.
 */
enum placet_status placet_components_states(const struct placet_components *components,
                                            size_t component,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * The components that no run leaves.
 */
enum placet_status placet_components_terminal(const struct placet_components *components,
                                              struct placet_indexes **out,
                                              struct placet_error **error);

/**
 * The states that can be reached from every state. A graph that is partial or has ω gives an error.
 */
enum placet_status placet_components_home_states(const struct placet_components *components,
                                                 struct placet_indexes **out,
                                                 struct placet_error **error);

/**
 * Whether the transition can fire again from every reachable marking.
 */
enum placet_verdict placet_components_is_live(const struct placet_components *components,
                                              size_t transition);

/**
 * Frees the components.
 */
void placet_components_free(struct placet_components *components);

/**
 * Writes the graph in a `PLACET_GRAPH_FORMAT_*`. If that fails, an old file stays whole.
 */
enum placet_status placet_graph_write_file(const struct placet_graph *graph,
                                           struct placet_str path,
                                           uint32_t format,
                                           const struct placet_budget *budget,
                                           struct placet_error **error);

/**
 * Streams the graph in a `PLACET_GRAPH_FORMAT_*`.
 */
enum placet_status placet_graph_write_to(const struct placet_graph *graph,
                                         const struct placet_output_callbacks *output,
                                         uint32_t format,
                                         const struct placet_budget *budget,
                                         struct placet_error **error);

/**
 * Loads a saved graph. A truncated, damaged or newer file is refused.
 */
enum placet_status placet_graph_read_file(struct placet_str path,
                                          const struct placet_budget *budget,
                                          struct placet_graph **out,
                                          struct placet_error **error);

/**
 * Loads a saved graph from its bytes, which are not text.
 */
enum placet_status placet_graph_read_bytes(struct placet_str contents,
                                           const struct placet_budget *budget,
                                           struct placet_graph **out,
                                           struct placet_error **error);

/**
 * An empty list.
 */
struct placet_properties *placet_properties_new(void);

/**
 * Asks one of the `PLACET_PROPERTY_*` questions.
 */
enum placet_status placet_properties_add(struct placet_properties *properties,
                                         uint32_t which,
                                         struct placet_error **error);

/**
 * Asks whether `formula` holds in the initial marking.
 */
enum placet_status placet_properties_add_formula(struct placet_properties *properties,
                                                 struct placet_str name,
                                                 const struct placet_formula *formula,
                                                 struct placet_error **error);

/**
 * Asks for the most tokens that `places` ever hold together.
 */
enum placet_status placet_properties_add_bound(struct placet_properties *properties,
                                               struct placet_str name,
                                               const size_t *places,
                                               size_t count,
                                               struct placet_error **error);

/**
 * The number of properties.
 */
size_t placet_properties_count(const struct placet_properties *properties);

/**
 * Lends the name of a property.
 */
struct placet_str placet_properties_name(const struct placet_properties *properties, size_t index);

/**
 * Frees the list.
 */
void placet_properties_free(struct placet_properties *properties);

/**
 * The number of answers.
 */
size_t placet_answers_count(const struct placet_answers *answers);

/**
 * Lends one answer, or NULL.
 */
const struct placet_answer *placet_answers_get(const struct placet_answers *answers, size_t index);

/**
 * Frees the answers.
 */
void placet_answers_free(struct placet_answers *answers);

/**
 * Whether the property holds. For a bound, whether there is one.
 */
enum placet_verdict placet_answer_verdict(const struct placet_answer *answer);

/**
 * Lends the reason for an unknown verdict.
 */
struct placet_str placet_answer_reason(const struct placet_answer *answer);

/**
 * The limit that left the verdict unknown, if one did.
 */
enum placet_stop placet_answer_stop(const struct placet_answer *answer);

/**
 * Lends the least bound in decimal, if the property asks for one and there is one.
 */
struct placet_str placet_answer_value(const struct placet_answer *answer);

/**
 * Lends a few words on what decided the property.
 */
struct placet_str placet_answer_technique(const struct placet_answer *answer);

/**
 * Lends the replayed example or counterexample, or NULL.
 */
const struct placet_trace *placet_answer_witness(const struct placet_answer *answer);

/**
 * Lends the witness with its states, if a `placet_model_checker` found one; or NULL. If the verdict
 * is unknown, it leads to the state in which the model failed.
 */
const struct placet_model_path *placet_answer_path(const struct placet_answer *answer);

/**
 * The formula `least <= weights[0] * places[0] + … <= most`. `INT64_MIN` as `least`, or
 * `INT64_MAX` as `most`, leaves that side open.
 */
enum placet_status placet_formula_sum(const size_t *places,
                                      const int64_t *weights,
                                      size_t count,
                                      int64_t least,
                                      int64_t most,
                                      struct placet_formula **out,
                                      struct placet_error **error);

/**
 * The formula that at least one of `transitions` is enabled.
 */
enum placet_status placet_formula_enabled(const size_t *transitions,
                                          size_t count,
                                          struct placet_formula **out,
                                          struct placet_error **error);

/**
 * Applies `op`, one of `PLACET_OP_*`, to `count` operands.
 */
enum placet_status placet_formula_apply(uint32_t op,
                                        const struct placet_formula *const *operands,
                                        size_t count,
                                        struct placet_formula **out,
                                        struct placet_error **error);

/**
 * The value in `marking` of a formula that has no temporal operator. The values of the net's
 * variables may follow the tokens, in two's complement.
 */
enum placet_status placet_formula_evaluate(const struct placet_formula *formula,
                                           const struct placet_net *net,
                                           const uint64_t *marking,
                                           size_t len,
                                           bool *out,
                                           struct placet_error **error);

/**
 * Frees the formula.
 */
void placet_formula_free(struct placet_formula *formula);

/**
 * What a property asks, as a `PLACET_PROPERTY_*` value. Later versions add more.
 */
enum placet_status placet_properties_kind(const struct placet_properties *properties,
                                          size_t index,
                                          uint32_t *out,
                                          struct placet_error **error);

/**
 * The formula of a property of the kind `PLACET_PROPERTY_FORMULA`.
 */
enum placet_status placet_properties_formula(const struct placet_properties *properties,
                                             size_t index,
                                             struct placet_formula **out,
                                             struct placet_error **error);

/**
 * The formula of a property of the kind `PLACET_PROPERTY_LTL`.
 */
enum placet_status placet_properties_ltl(const struct placet_properties *properties,
                                         size_t index,
                                         struct placet_ltl **out,
                                         struct placet_error **error);

/**
 * How often a property of the kind `PLACET_PROPERTY_BOUND` counts the tokens of `place`.
 */
int64_t placet_properties_bound_weight(const struct placet_properties *properties,
                                       size_t index,
                                       size_t place);

/**
 * Reads an LTL formula about `net`, such as `G (request -> F fires(grant))`.
 */
enum placet_status placet_ltl_parse(struct placet_str text,
                                    const struct placet_net *net,
                                    struct placet_ltl **out,
                                    struct placet_error **error);

/**
 * The formula that `predicate` holds in the current marking. Engines refuse CTL here.
 */
enum placet_status placet_ltl_from_predicate(const struct placet_formula *predicate,
                                             struct placet_ltl **out,
                                             struct placet_error **error);

/**
 * The formula that the next step is a firing of one of `transitions`.
 */
enum placet_status placet_ltl_fires(const size_t *transitions,
                                    size_t count,
                                    struct placet_ltl **out,
                                    struct placet_error **error);

/**
 * Applies `op`, one of `PLACET_LTL_*`, to `count` operands.
 */
enum placet_status placet_ltl_apply(uint32_t op,
                                    const struct placet_ltl *const *operands,
                                    size_t count,
                                    struct placet_ltl **out,
                                    struct placet_error **error);

/**
 * The outermost operator, as one of `PLACET_LTL_*`. Later versions may add more.
 */
uint32_t placet_ltl_operator(const struct placet_ltl *ltl);

/**
 * The number of operands of the outermost operator.
 */
size_t placet_ltl_operand_count(const struct placet_ltl *ltl);

/**
 * One operand of the outermost operator.
 */
enum placet_status placet_ltl_operand(const struct placet_ltl *ltl,
                                      size_t index,
                                      struct placet_ltl **out,
                                      struct placet_error **error);

/**
 * The predicate of a formula whose operator is `PLACET_LTL_PREDICATE`.
 */
enum placet_status placet_ltl_predicate(const struct placet_ltl *ltl,
                                        struct placet_formula **out,
                                        struct placet_error **error);

/**
 * Whether the formula's operator is `PLACET_LTL_FIRES`, and `transition` is one that it names.
 */
bool placet_ltl_names_transition(const struct placet_ltl *ltl, size_t transition);

/**
 * The formula as text that `placet_ltl_parse` reads back.
 */
enum placet_status placet_ltl_text(const struct placet_ltl *ltl,
                                   const struct placet_net *net,
                                   struct placet_text **out,
                                   struct placet_error **error);

/**
 * An automaton for the runs that satisfy the formula, in the Hanoi Omega-Automata format.
 */
enum placet_status placet_ltl_automaton(const struct placet_ltl *ltl,
                                        const struct placet_net *net,
                                        const struct placet_budget *budget,
                                        struct placet_text **out,
                                        struct placet_error **error);

/**
 * Frees the formula.
 */
void placet_ltl_free(struct placet_ltl *ltl);

/**
 * Asks whether every run that is fair to the net's transitions satisfies `ltl`.
 */
enum placet_status placet_properties_add_ltl(struct placet_properties *properties,
                                             struct placet_str name,
                                             const struct placet_ltl *ltl,
                                             struct placet_error **error);

/**
 * How the exploration ended.
 */
enum placet_outcome placet_summary_outcome(const struct placet_summary *summary);

/**
 * What stopped the exploration, if anything did.
 */
enum placet_stop placet_summary_stop(const struct placet_summary *summary);

/**
 * Lends the number of reachable markings, in decimal.
 */
struct placet_str placet_summary_states(const struct placet_summary *summary);

/**
 * Lends the number of pairs of a marking and a transition that it enables, in decimal.
 */
struct placet_str placet_summary_edges(const struct placet_summary *summary);

/**
 * Lends the number of reachable markings that enable nothing, in decimal.
 */
struct placet_str placet_summary_deadlocks(const struct placet_summary *summary);

/**
 * The most tokens in one place.
 */
uint64_t placet_summary_max_in_place(const struct placet_summary *summary);

/**
 * Lends the most tokens in one marking, in decimal.
 */
struct placet_str placet_summary_max_per_marking(const struct placet_summary *summary);

/**
 * The nodes of the decision diagram that did the counting, or 0 if none did.
 */
size_t placet_summary_nodes(const struct placet_summary *summary);

/**
 * Lends the run whose repeating part makes places grow, or NULL unless the net is unbounded.
 */
const struct placet_trace *placet_summary_pump(const struct placet_summary *summary);

/**
 * The number of places that the pump makes grow.
 */
size_t placet_summary_growing_count(const struct placet_summary *summary);

/**
 * Lends the places that the pump makes grow.
 */
const size_t *placet_summary_growing(const struct placet_summary *summary);

/**
 * Frees the summary.
 */
void placet_summary_free(struct placet_summary *summary);

/**
 * Reads a predicate or a CTL formula about `net`, such as `AG (request -> AF grant)`.
 */
enum placet_status placet_formula_parse(struct placet_str text,
                                        const struct placet_net *net,
                                        struct placet_formula **out,
                                        struct placet_error **error);

/**
 * The formula as text that `placet_formula_parse` reads back.
 */
enum placet_status placet_formula_text(const struct placet_formula *formula,
                                       const struct placet_net *net,
                                       struct placet_text **out,
                                       struct placet_error **error);

/**
 * Adds the properties about `net` in an XML file of the Model Checking Contest. One with an
 * unknown name or operator is added too, and is answered as unknown with the reason.
 */
enum placet_status placet_properties_add_file(struct placet_properties *properties,
                                              struct placet_str path,
                                              const struct placet_net *net,
                                              const struct placet_budget *budget,
                                              struct placet_error **error);

/**
 * The formula `least <= weights[0] * variables[0] + … <= most`, where a variable is given by its
 * position among the net's values. `INT64_MIN` as `least`, or `INT64_MAX` as `most`, leaves that
 * side open.
 */
enum placet_status placet_formula_sum_of_variables(const size_t *variables,
                                                   const int64_t *weights,
                                                   size_t count,
                                                   int64_t least,
                                                   int64_t most,
                                                   struct placet_formula **out,
                                                   struct placet_error **error);

/**
 * The outermost operator, as one of `PLACET_OP_*`. Later versions may add more.
 */
uint32_t placet_formula_operator(const struct placet_formula *formula);

/**
 * The number of operands of the outermost operator.
 */
size_t placet_formula_operand_count(const struct placet_formula *formula);

/**
 * One operand, as a formula that is yours to free.
 */
enum placet_status placet_formula_operand(const struct placet_formula *formula,
                                          size_t index,
                                          struct placet_formula **out,
                                          struct placet_error **error);

/**
 * The transitions of a `PLACET_OP_ENABLED`, in order.
 */
enum placet_status placet_formula_transitions(const struct placet_formula *formula,
                                              struct placet_indexes **out,
                                              struct placet_error **error);

/**
 * The places in the sum of a `PLACET_OP_AT_MOST`, in order.
 */
enum placet_status placet_formula_places(const struct placet_formula *formula,
                                         struct placet_indexes **out,
                                         struct placet_error **error);

/**
 * The variables in that sum, by their positions among the net's values, in order.
 */
enum placet_status placet_formula_variables(const struct placet_formula *formula,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * The weight of a term of that sum, counting its places and then its variables; or 0.
 */
int64_t placet_formula_weight(const struct placet_formula *formula, size_t term);

/**
 * The bound of a `PLACET_OP_AT_MOST` in decimal, since it can be past 64 bits.
 */
enum placet_status placet_formula_bound(const struct placet_formula *formula,
                                        struct placet_text **out,
                                        struct placet_error **error);

/**
 * The number of places, which is the length of a marking.
 */
size_t placet_net_place_count(const struct placet_net *net);

/**
 * The number of transitions.
 */
size_t placet_net_transition_count(const struct placet_net *net);

/**
 * Lends the place's unique name.
 */
struct placet_str placet_net_place_name(const struct placet_net *net, size_t place);

/**
 * Lends the transition's unique name.
 */
struct placet_str placet_net_transition_name(const struct placet_net *net, size_t transition);

/**
 * Whether a place is called `name`. If so it is stored in `place`.
 */
bool placet_net_find_place(const struct placet_net *net, struct placet_str name, size_t *place);

/**
 * Whether a transition is called `name`. If so it is stored in `transition`.
 */
bool placet_net_find_transition(const struct placet_net *net,
                                struct placet_str name,
                                size_t *transition);

/**
 * Whether the place has a capacity. If so it is stored in `capacity`.
 */
bool placet_net_capacity(const struct placet_net *net, size_t place, uint64_t *capacity);

/**
 * The number of the transition's arcs whose `kind` is one of `PLACET_ARC_*`.
 */
size_t placet_net_arc_count(const struct placet_net *net, size_t transition, uint32_t kind);

/**
 * One of the transition's arcs of a kind, which are sorted by place.
 */
enum placet_status placet_net_arc(const struct placet_net *net,
                                  size_t transition,
                                  uint32_t kind,
                                  size_t index,
                                  struct placet_arc *out,
                                  struct placet_error **error);

/**
 * Lends the initial marking.
 */
const uint64_t *placet_net_initial_marking(const struct placet_net *net);

/**
 * The same net, started from another marking. The arcs are shared, not copied.
 */
enum placet_status placet_net_with_initial_marking(const struct placet_net *net,
                                                   const uint64_t *marking,
                                                   size_t len,
                                                   struct placet_net **out,
                                                   struct placet_error **error);

/**
 * The `PLACET_ASPECT_*` bits of what the net has beyond arcs and capacities. The untimed engines
 * give no verdict on a net that has any.
 */
uint32_t placet_net_aspects(const struct placet_net *net);

/**
 * The `PLACET_ASPECT_*` bits of what the model had and the net lacks: what was dropped on request,
 * and what its reader does not use.
 */
uint32_t placet_net_dropped(const struct placet_net *net);

/**
 * The number of kinds of element that the net's reader skipped without knowing their meaning.
 */
size_t placet_net_skipped_count(const struct placet_net *net);

/**
 * Lends the name of one of them.
 */
struct placet_str placet_net_skipped(const struct placet_net *net, size_t index);

/**
 * The same net without the aspects whose `PLACET_ASPECT_*` bits are set.
 */
enum placet_status placet_net_without(const struct placet_net *net,
                                      uint32_t aspects,
                                      struct placet_net **out,
                                      struct placet_error **error);

/**
 * Whether the transition can fire in `marking`.
 */
enum placet_status placet_net_is_enabled(const struct placet_net *net,
                                         size_t transition,
                                         const uint64_t *marking,
                                         size_t len,
                                         bool *out,
                                         struct placet_error **error);

/**
 * Fires the transition in `marking`, which is unchanged if that fails.
 */
enum placet_status placet_net_fire(const struct placet_net *net,
                                   size_t transition,
                                   uint64_t *marking,
                                   size_t len,
                                   struct placet_error **error);

/**
 * Fires `count` steps from the initial marking, and stores the result in `marking`.
 */
enum placet_status placet_net_replay(const struct placet_net *net,
                                     const size_t *steps,
                                     size_t count,
                                     uint64_t *marking,
                                     size_t len,
                                     struct placet_error **error);

/**
 * Frees the net.
 */
void placet_net_free(struct placet_net *net);

/**
 * A builder of an empty net.
 */
struct placet_builder *placet_builder_new(void);

/**
 * Adds a place that starts with `tokens`. No other place may have its name.
 */
enum placet_status placet_builder_add_place(struct placet_builder *builder,
                                            struct placet_str name,
                                            uint64_t tokens,
                                            size_t *out,
                                            struct placet_error **error);

/**
 * Adds a transition. No other transition may have its name.
 */
enum placet_status placet_builder_add_transition(struct placet_builder *builder,
                                                 struct placet_str name,
                                                 size_t *out,
                                                 struct placet_error **error);

/**
 * Adds an arc whose `kind` is one of `PLACET_ARC_*`. Parallel input or output arcs add up.
 */
enum placet_status placet_builder_add_arc(struct placet_builder *builder,
                                          uint32_t kind,
                                          size_t place,
                                          size_t transition,
                                          uint64_t weight,
                                          struct placet_error **error);

/**
 * Disables any firing that would leave more than `capacity` tokens in the place.
 */
enum placet_status placet_builder_set_capacity(struct placet_builder *builder,
                                               size_t place,
                                               uint64_t capacity,
                                               struct placet_error **error);

/**
 * Makes a net of what was added so far. The builder stays usable, and must still be freed.
 */
enum placet_status placet_builder_build(const struct placet_builder *builder,
                                        struct placet_net **out,
                                        struct placet_error **error);

/**
 * Frees the builder.
 */
void placet_builder_free(struct placet_builder *builder);

/**
 * Unfolds a folded net, with a set of `PLACET_COLOURS_*` options. Any other net is its own unfolding.
 */
enum placet_status placet_net_unfold_colours(const struct placet_net *net,
                                             uint32_t options,
                                             const struct placet_budget *budget,
                                             struct placet_net **out,
                                             struct placet_error **error);

/**
 * A folded net with one more node for each single colour or binding that `text` names, such as
 * "p[a]" or "t[x=a]", so that formulas can speak of them. Any other net is given back as it is.
 */
enum placet_status placet_net_naming(const struct placet_net *net,
                                     struct placet_str text,
                                     struct placet_net **out,
                                     struct placet_error **error);

/**
 * Whether the net is the unfolding of a coloured net, which the `placet_origin_*` functions need.
 */
bool placet_net_has_origin(const struct placet_net *net);

/**
 * The folded net that `net` is the unfolding of.
 */
enum placet_status placet_origin_net(const struct placet_net *net,
                                     struct placet_net **out,
                                     struct placet_error **error);

/**
 * The place of the folded net that `place` is a colour of.
 */
enum placet_status placet_origin_place(const struct placet_net *net,
                                       size_t place,
                                       size_t *out,
                                       struct placet_error **error);

/**
 * The transition of the folded net that `transition` is a binding of.
 */
enum placet_status placet_origin_transition(const struct placet_net *net,
                                            size_t transition,
                                            size_t *out,
                                            struct placet_error **error);

/**
 * The colour of `place`. Commas part the components of a tuple, and a dot is the empty text.
 */
enum placet_status placet_origin_colour(const struct placet_net *net,
                                        size_t place,
                                        struct placet_text **out,
                                        struct placet_error **error);

/**
 * The number of variables that `transition` binds.
 */
size_t placet_origin_variable_count(const struct placet_net *net, size_t transition);

/**
 * Lends the name of one of those variables. They are in alphabetical order.
 */
struct placet_str placet_origin_variable_name(const struct placet_net *net,
                                              size_t transition,
                                              size_t variable);

/**
 * The colour that `transition` binds one of its variables to.
 */
enum placet_status placet_origin_variable_colour(const struct placet_net *net,
                                                 size_t transition,
                                                 size_t variable,
                                                 struct placet_text **out,
                                                 struct placet_error **error);

/**
 * Gives the transition an exponential delay, with `rate` firings a millisecond for each of its
 * `servers`, which may be `PLACET_SERVERS_INFINITE`. The rate counts as the decimal that it prints
 * as. Once a net has a rate, a weight or a delay, transitions without one or a time are immediate.
 * A mistake in this call or the next four, such as a negative rate, is reported by
 * `placet_builder_build`.
 */
enum placet_status placet_builder_set_exponential(struct placet_builder *builder,
                                                  size_t transition,
                                                  double rate,
                                                  uint64_t servers,
                                                  struct placet_error **error);

/**
 * Makes the transition immediate. Its priority is 1, unless that is raised.
 */
enum placet_status placet_builder_set_immediate(struct placet_builder *builder,
                                                size_t transition,
                                                double weight,
                                                struct placet_error **error);

/**
 * Sets the transition's delay and priority from their `.pn` text, such as "rate 1/3 * #queue",
 * "weight 2 priority 3" or "delay uniform(1, 3 s)". The places that it names must have been added.
 */
enum placet_status placet_builder_set_delay(struct placet_builder *builder,
                                            size_t transition,
                                            struct placet_str text,
                                            struct placet_error **error);

/**
 * Lets the transition fire only while none of a higher priority can. The default is 0.
 */
enum placet_status placet_builder_set_priority(struct placet_builder *builder,
                                               size_t transition,
                                               uint32_t priority,
                                               struct placet_error **error);

/**
 * Lets `low` fire only while neither `high` nor anything above it can. A net with such a relation
 * has no numbered priorities and no rates.
 */
enum placet_status placet_builder_add_priority_over(struct placet_builder *builder,
                                                    size_t high,
                                                    size_t low,
                                                    struct placet_error **error);

/**
 * Whether any transition has a rate, a weight or a random delay.
 */
bool placet_net_is_stochastic(const struct placet_net *net);

/**
 * The kind of the transition's delay, as one of `PLACET_DELAY_*`.
 */
uint32_t placet_net_delay_kind(const struct placet_net *net, size_t transition);

/**
 * The servers of an exponential transition, or `PLACET_SERVERS_INFINITE`. Any other has one.
 */
uint64_t placet_net_servers(const struct placet_net *net, size_t transition);

/**
 * The transition's delay and priority as `placet_builder_set_delay` reads them, which is empty if
 * it has neither.
 */
enum placet_status placet_net_delay(const struct placet_net *net,
                                    size_t transition,
                                    struct placet_text **out,
                                    struct placet_error **error);

/**
 * In a marking of `len` places, the rate of one server of an exponential transition, or the weight
 * of any other. `value` and `exact` are as for `placet_net_timing`.
 */
enum placet_status placet_net_rate(const struct placet_net *net,
                                   size_t transition,
                                   const uint64_t *marking,
                                   size_t len,
                                   double *value,
                                   struct placet_text **exact,
                                   struct placet_error **error);

/**
 * The transition's numbered priority.
 */
enum placet_status placet_net_priority(const struct placet_net *net,
                                       size_t transition,
                                       uint32_t *out,
                                       struct placet_error **error);

/**
 * Gives the transition at `index` among those that a relation puts directly above `low`, and tells
 * whether there is one.
 */
bool placet_net_transition_over(const struct placet_net *net,
                                size_t low,
                                size_t index,
                                size_t *out);

/**
 * Sets the transition's fairness to one of `PLACET_FAIRNESS_*`.
 */
enum placet_status placet_builder_set_fairness(struct placet_builder *builder,
                                               size_t transition,
                                               uint32_t fairness,
                                               struct placet_error **error);

/**
 * The transition's fairness, as one of `PLACET_FAIRNESS_*`.
 */
uint32_t placet_net_fairness(const struct placet_net *net, size_t transition);

/**
 * The same net, in which `count` transitions have `fairness`. The arcs are shared, not copied.
 */
enum placet_status placet_net_with_fairness(const struct placet_net *net,
                                            const size_t *transitions,
                                            size_t count,
                                            uint32_t fairness,
                                            struct placet_net **out,
                                            struct placet_error **error);

/**
 * Names the net.
 */
enum placet_status placet_builder_set_name(struct placet_builder *builder,
                                           struct placet_str name,
                                           struct placet_error **error);

/**
 * Gives a place a label, which need not be unique.
 */
enum placet_status placet_builder_set_place_label(struct placet_builder *builder,
                                                  size_t place,
                                                  struct placet_str label,
                                                  struct placet_error **error);

/**
 * Gives a transition a label, which need not be unique.
 */
enum placet_status placet_builder_set_transition_label(struct placet_builder *builder,
                                                       size_t transition,
                                                       struct placet_str label,
                                                       struct placet_error **error);

/**
 * Makes a transition silent, so that replaying labels may fire it at any time.
 */
enum placet_status placet_builder_set_silent(struct placet_builder *builder,
                                             size_t transition,
                                             struct placet_error **error);

/**
 * Adds a marking in which runs may end. Places from `len` on are empty in it.
 */
enum placet_status placet_builder_add_final_marking(struct placet_builder *builder,
                                                    const uint64_t *marking,
                                                    size_t len,
                                                    struct placet_error **error);

/**
 * Lends the net's name, which may be empty.
 */
struct placet_str placet_net_name(const struct placet_net *net);

/**
 * Lends the place's label, which is empty if it has none.
 */
struct placet_str placet_net_place_label(const struct placet_net *net, size_t place);

/**
 * Lends the transition's label, which is empty if it has none.
 */
struct placet_str placet_net_transition_label(const struct placet_net *net, size_t transition);

/**
 * Whether the transition is silent.
 */
bool placet_net_is_silent(const struct placet_net *net, size_t transition);

/**
 * The number of markings in which runs may end.
 */
size_t placet_net_final_marking_count(const struct placet_net *net);

/**
 * Stores one of them in `marking`.
 */
enum placet_status placet_net_final_marking(const struct placet_net *net,
                                            size_t index,
                                            uint64_t *marking,
                                            size_t len,
                                            struct placet_error **error);

/**
 * A net as a model. Each transition is a group. The slots are the places, and then the values of
 * any variables in two's complement. The labels are the transitions' guards: a range of tokens in
 * one place, or a part of a guard. A net with times is refused.
 */
enum placet_status placet_model_of_net(const struct placet_net *net,
                                       struct placet_model **out,
                                       struct placet_error **error);

/**
 * The length of a state.
 */
size_t placet_model_slot_count(const struct placet_model *model);

/**
 * The number of groups.
 */
size_t placet_model_group_count(const struct placet_model *model);

/**
 * What people call the slot.
 */
enum placet_status placet_model_slot_name(const struct placet_model *model,
                                          size_t slot,
                                          struct placet_text **out,
                                          struct placet_error **error);

/**
 * What people call the group.
 */
enum placet_status placet_model_group_name(const struct placet_model *model,
                                           size_t group,
                                           struct placet_text **out,
                                           struct placet_error **error);

/**
 * The slots that decide which steps the group has and what they write, in order.
 */
enum placet_status placet_model_reads(const struct placet_model *model,
                                      size_t group,
                                      struct placet_indexes **out,
                                      struct placet_error **error);

/**
 * The slots that a step of the group may change, in order. One that is not also read is
 * overwritten by every step.
 */
enum placet_status placet_model_writes(const struct placet_model *model,
                                       size_t group,
                                       struct placet_indexes **out,
                                       struct placet_error **error);

/**
 * The number of labels, which are conditions on a state.
 */
size_t placet_model_label_count(const struct placet_model *model);

/**
 * What people and formulas call the label.
 */
enum placet_status placet_model_label_name(const struct placet_model *model,
                                           size_t label,
                                           struct placet_text **out,
                                           struct placet_error **error);

/**
 * The slots that decide whether the label holds, in order.
 */
enum placet_status placet_model_label_reads(const struct placet_model *model,
                                            size_t label,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * Labels that all hold wherever the group has a step. In a net it has one wherever they all do.
 */
enum placet_status placet_model_guards(const struct placet_model *model,
                                       size_t group,
                                       struct placet_indexes **out,
                                       struct placet_error **error);

/**
 * Whether the label holds in `state`.
 */
enum placet_status placet_model_label(const struct placet_model *model,
                                      size_t label,
                                      const uint64_t *state,
                                      size_t len,
                                      bool *out,
                                      struct placet_error **error);

/**
 * Stores the initial state in `state`.
 */
enum placet_status placet_model_initial_state(const struct placet_model *model,
                                              uint64_t *state,
                                              size_t len,
                                              struct placet_error **error);

/**
 * Calls `emit` with each successor of `state` by a step of `group`. It succeeds too if `emit` asks
 * to stop.
 */
enum placet_status placet_model_successors(const struct placet_model *model,
                                           size_t group,
                                           const uint64_t *state,
                                           size_t len,
                                           placet_emit emit,
                                           void *context,
                                           struct placet_error **error);

/**
 * The same for every group in order, and faster than one by one.
 */
enum placet_status placet_model_all_successors(const struct placet_model *model,
                                               const uint64_t *state,
                                               size_t len,
                                               placet_emit emit,
                                               void *context,
                                               struct placet_error **error);

/**
 * Tests the model on its first 10,000 states. If its successors vary, do not stop when asked, or
 * break its dependencies, the status is `PLACET_ERROR_CALLBACK`.
 */
enum placet_status placet_model_check(const struct placet_model *model,
                                      const struct placet_budget *budget,
                                      struct placet_error **error);

/**
 * Frees the model.
 */
void placet_model_free(struct placet_model *model);

/**
 * A model that calls `callbacks`. Unless they are thread-safe, use it from one thread at a time.
 */
enum placet_status placet_model_new(const struct placet_model_callbacks *callbacks,
                                    struct placet_model **out,
                                    struct placet_error **error);

/**
 * The diameter of a place in the net's drawing, or 0 if the net has none.
 */
double placet_net_node_size(const struct placet_net *net);

/**
 * Whether the net has a drawing and the place. If so, its spot is stored in `spot`.
 */
bool placet_net_place_spot(const struct placet_net *net, size_t place, struct placet_spot *spot);

/**
 * Whether the net has a drawing and the transition. If so, its spot is stored in `spot`.
 */
bool placet_net_transition_spot(const struct placet_net *net,
                                size_t transition,
                                struct placet_spot *spot);

/**
 * Whether the arc of one of the kinds `PLACET_ARC_*` has a bend number `index`, which is then stored
 * in `bend`. Bends count from the transition for an output, and from the place for other kinds.
 */
bool placet_net_bend(const struct placet_net *net,
                     uint32_t kind,
                     size_t place,
                     size_t transition,
                     size_t index,
                     struct placet_position *bend);

/**
 * Draws the place around `x` and `y`, with its name at an offset, which may be zero. Once one
 * node has a spot, those without go in rows under the others.
 */
enum placet_status placet_builder_set_place_spot(struct placet_builder *builder,
                                                 size_t place,
                                                 double x,
                                                 double y,
                                                 double label_x,
                                                 double label_y,
                                                 struct placet_error **error);

/**
 * Draws the transition around `x` and `y`, with its name at an offset, which may be zero.
 */
enum placet_status placet_builder_set_transition_spot(struct placet_builder *builder,
                                                      size_t transition,
                                                      double x,
                                                      double y,
                                                      double label_x,
                                                      double label_y,
                                                      struct placet_error **error);

/**
 * Gives the arc of one of the kinds `PLACET_ARC_*` a bend after those that it has.
 */
enum placet_status placet_builder_add_bend(struct placet_builder *builder,
                                           uint32_t kind,
                                           size_t place,
                                           size_t transition,
                                           double x,
                                           double y,
                                           struct placet_error **error);

/**
 * Sets a transition's enabling time, firing time and frequency from text such as "1 sec", "106.7"
 * (milliseconds) or "1/3". An empty text takes the default: 0, 0 and 1. A mistake in this call or
 * the next four is reported by `placet_builder_build`.
 */
enum placet_status placet_builder_set_times(struct placet_builder *builder,
                                            size_t transition,
                                            struct placet_str enabling,
                                            struct placet_str firing,
                                            struct placet_str frequency,
                                            struct placet_error **error);

/**
 * Declares an integer variable, for the guards and actions that are set after it.
 */
enum placet_status placet_builder_add_variable(struct placet_builder *builder,
                                               struct placet_str name,
                                               int64_t initial,
                                               struct placet_error **error);

/**
 * Declares an array of `len` integer variables.
 */
enum placet_status placet_builder_add_array(struct placet_builder *builder,
                                            struct placet_str name,
                                            const int64_t *initial,
                                            size_t len,
                                            struct placet_error **error);

/**
 * Lets the transition fire only while `condition`, such as "count < 3", holds.
 */
enum placet_status placet_builder_set_guard(struct placet_builder *builder,
                                            size_t transition,
                                            struct placet_str condition,
                                            struct placet_error **error);

/**
 * Runs `statements`, such as "count := count + 1", when the transition starts.
 */
enum placet_status placet_builder_set_action(struct placet_builder *builder,
                                             size_t transition,
                                             struct placet_str statements,
                                             struct placet_error **error);

/**
 * One of a transition's `PLACET_TIMING_*`. Here and wherever a number comes as `value` and
 * `exact`, either may be NULL, and `exact` gets a fraction such as "21/64" that is yours to free.
 */
enum placet_status placet_net_timing(const struct placet_net *net,
                                     size_t transition,
                                     uint32_t part,
                                     double *value,
                                     struct placet_text **exact,
                                     struct placet_error **error);

/**
 * The number of variables, with an array counted once.
 */
size_t placet_net_variable_count(const struct placet_net *net);

/**
 * The variable at a position.
 */
enum placet_status placet_net_variable(const struct placet_net *net,
                                       size_t index,
                                       struct placet_variable *out,
                                       struct placet_error **error);

/**
 * The number of values that all variables hold together.
 */
size_t placet_net_value_count(const struct placet_net *net);

/**
 * Lends the values that runs start from.
 */
const int64_t *placet_net_initial_values(const struct placet_net *net);

/**
 * The transition's guard, which is empty if it has none.
 */
enum placet_status placet_net_guard(const struct placet_net *net,
                                    size_t transition,
                                    struct placet_text **out,
                                    struct placet_error **error);

/**
 * The transition's action, which is empty if it has none.
 */
enum placet_status placet_net_action(const struct placet_net *net,
                                     size_t transition,
                                     struct placet_text **out,
                                     struct placet_error **error);

/**
 * Fires the transition if its guard holds, and runs its action. A failure changes nothing.
 */
enum placet_status placet_net_fire_with(const struct placet_net *net,
                                        size_t transition,
                                        uint64_t *marking,
                                        size_t len,
                                        int64_t *values,
                                        size_t value_count,
                                        struct placet_error **error);

/**
 * The milliseconds that pass along an edge of a timed graph.
 */
enum placet_status placet_graph_delay(const struct placet_graph *graph,
                                      size_t edge,
                                      double *value,
                                      struct placet_text **exact,
                                      struct placet_error **error);

/**
 * The probability that an edge of a timed graph is taken from its source.
 */
enum placet_status placet_graph_probability(const struct placet_graph *graph,
                                            size_t edge,
                                            double *value,
                                            struct placet_text **exact,
                                            struct placet_error **error);

/**
 * Stores the `len` values of the variables in a state of a timed or interpreted graph.
 */
enum placet_status placet_graph_values(const struct placet_graph *graph,
                                       size_t state,
                                       int64_t *values,
                                       size_t len,
                                       struct placet_error **error);

/**
 * The milliseconds until a transition is ready in a state of a timed graph. It is an error of
 * status `PLACET_ERROR_NOT_ENABLED` if it is not enabled there.
 */
enum placet_status placet_graph_clock(const struct placet_graph *graph,
                                      size_t state,
                                      size_t transition,
                                      double *value,
                                      struct placet_text **exact,
                                      struct placet_error **error);

/**
 * The number of groups of firings in progress in a state. A group's firings end together.
 */
size_t placet_graph_firings_count(const struct placet_graph *graph, size_t state);

/**
 * A group of firings in progress, the soonest first: its transition, how many there are, and the
 * milliseconds until they end. Any output may be NULL.
 */
enum placet_status placet_graph_firings(const struct placet_graph *graph,
                                        size_t state,
                                        size_t index,
                                        size_t *transition,
                                        uint64_t *count,
                                        double *value,
                                        struct placet_text **exact,
                                        struct placet_error **error);

/**
 * The number of steps.
 */
size_t placet_trace_length(const struct placet_trace *trace);

/**
 * Lends the transitions, in firing order.
 */
const size_t *placet_trace_steps(const struct placet_trace *trace);

/**
 * Whether the trace ends in a part that repeats. If so its first position is stored in `start`.
 */
bool placet_trace_loop_start(const struct placet_trace *trace, size_t *start);

/**
 * The steps by their names in `net`: "a b c", or "a (b c)*" if the end repeats. A name that holds a
 * space, a comma or the like is a JSON string.
 */
enum placet_status placet_trace_text(const struct placet_trace *trace,
                                     const struct placet_net *net,
                                     struct placet_text **out,
                                     struct placet_error **error);

/**
 * Reads a trace that `placet_trace_text` or a report wrote. It does not check that the steps can fire.
 */
enum placet_status placet_trace_parse(struct placet_str text,
                                      const struct placet_net *net,
                                      struct placet_trace **out,
                                      struct placet_error **error);

/**
 * For a witness on a folded net: enough of the unfolding to replay it on.
 */
enum placet_status placet_trace_unfolded_net(const struct placet_trace *trace,
                                             struct placet_net **out,
                                             struct placet_error **error);

/**
 * For a witness on a folded net: the same firings in that net, where each has its binding.
 */
enum placet_status placet_trace_unfolded(const struct placet_trace *trace,
                                         struct placet_trace **out,
                                         struct placet_error **error);

/**
 * Frees a trace that a call returned through `out`, never one that was lent.
 */
void placet_trace_free(struct placet_trace *trace);

/**
 * A checker that works on the caller's thread.
 */
enum placet_status placet_checker_new(const struct placet_net *net,
                                      struct placet_checker **out,
                                      struct placet_error **error);

/**
 * Uses up to this many threads, the caller's among them, to run engines side by side.
 */
enum placet_status placet_checker_set_threads(struct placet_checker *checker,
                                              size_t threads,
                                              struct placet_error **error);

/**
 * Whether to look for witnesses, which can take longer than the verdicts. At first it does.
 */
enum placet_status placet_checker_set_witnesses(struct placet_checker *checker,
                                                bool wanted,
                                                struct placet_error **error);

/**
 * Uses only the engines with these names: see `placet_engine_name`.
 */
enum placet_status placet_checker_set_engines(struct placet_checker *checker,
                                              const struct placet_str *names,
                                              size_t count,
                                              struct placet_error **error);

/**
 * Counts the state space and, if that completes, keeps it until the checker is freed, so that
 * later questions need no search.
 */
enum placet_status placet_checker_keep_space(const struct placet_checker *checker,
                                             const struct placet_budget *budget,
                                             struct placet_summary **out,
                                             struct placet_error **error);

/**
 * Counts the state space.
 */
enum placet_status placet_checker_count(const struct placet_checker *checker,
                                        const struct placet_budget *budget,
                                        struct placet_summary **out,
                                        struct placet_error **error);

/**
 * Answers each property. `callbacks` may be NULL.
 */
enum placet_status placet_checker_check(const struct placet_checker *checker,
                                        const struct placet_properties *properties,
                                        const struct placet_answer_callbacks *callbacks,
                                        const struct placet_budget *budget,
                                        struct placet_answers **out,
                                        struct placet_error **error);

/**
 * Frees the checker.
 */
void placet_checker_free(struct placet_checker *checker);

/**
 * A checker that uses every engine that it can, and takes no group to be fair.
 */
enum placet_status placet_model_checker_new(const struct placet_model *model,
                                            struct placet_model_checker **out,
                                            struct placet_error **error);

/**
 * A net with no arcs that has the model's names, to parse and print formulas with. Its places are
 * the slots, read in two's complement, and then the labels, which are 0 or 1. Its transitions are
 * the groups.
 */
enum placet_status placet_model_checker_names(const struct placet_model_checker *checker,
                                              struct placet_net **out,
                                              struct placet_error **error);

/**
 * Sets what the runs that LTL speaks of owe to a group, as one of `PLACET_FAIRNESS_*`.
 */
enum placet_status placet_model_checker_set_fairness(struct placet_model_checker *checker,
                                                     size_t group,
                                                     uint32_t fairness,
                                                     struct placet_error **error);

/**
 * Uses only the engines with these names. `explicit`, `guided`, `symbolic` and `ltl` take a model.
 */
enum placet_status placet_model_checker_set_engines(struct placet_model_checker *checker,
                                                    const struct placet_str *names,
                                                    size_t count,
                                                    struct placet_error **error);

/**
 * Counts the states, by listing them or with decision diagrams.
 */
enum placet_status placet_model_checker_count(const struct placet_model_checker *checker,
                                              const struct placet_budget *budget,
                                              struct placet_summary **out,
                                              struct placet_error **error);

/**
 * Answers each property. A witness has the groups as transitions, and `placet_answer_path` has its
 * states. If a callback fails, the verdicts that are still open are unknown.
 */
enum placet_status placet_model_checker_check(const struct placet_model_checker *checker,
                                              const struct placet_properties *properties,
                                              const struct placet_budget *budget,
                                              struct placet_answers **out,
                                              struct placet_error **error);

/**
 * Frees the checker.
 */
void placet_model_checker_free(struct placet_model_checker *checker);

/**
 * A session in which nothing is defined yet.
 */
enum placet_status placet_session_new(const struct placet_graph *graph,
                                      struct placet_session **out,
                                      struct placet_error **error);

/**
 * Runs the statements of `text`. After an error the session can still be used.
 */
enum placet_status placet_session_run(struct placet_session *session,
                                      struct placet_str text,
                                      const struct placet_budget *budget,
                                      struct placet_replies **out,
                                      struct placet_error **error);

/**
 * Frees the session.
 */
void placet_session_free(struct placet_session *session);

/**
 * The number of replies.
 */
size_t placet_replies_count(const struct placet_replies *replies);

/**
 * Lends one reply, or NULL.
 */
const struct placet_reply *placet_replies_get(const struct placet_replies *replies, size_t index);

/**
 * Frees the replies.
 */
void placet_replies_free(struct placet_replies *replies);

/**
 * Lends the expression's value.
 */
const struct placet_value *placet_reply_value(const struct placet_reply *reply);

/**
 * Lends an element for which a `forall` failed, an `exists` succeeded, or a `min` or `max` was
 * reached, outermost first, and stores its variable's name in `name`. NULL after the last.
 */
const struct placet_value *placet_reply_binding(const struct placet_reply *reply,
                                                size_t index,
                                                struct placet_str *name);

/**
 * Lends the edges of a shortest path to the first state or edge among the bindings, or else to
 * the value. NULL if there is none.
 */
const struct placet_indexes *placet_reply_path(const struct placet_reply *reply);

/**
 * Lends replayed firings for the path, or NULL.
 */
const struct placet_trace *placet_reply_witness(const struct placet_reply *reply);

/**
 * The type of the value.
 */
enum placet_value_type placet_value_get_type(const struct placet_value *value);

/**
 * An integer, a truth value as 0 or 1, the number of a state, edge, place or transition, or the
 * size of a set. For other types, 0.
 */
int64_t placet_value_integer(const struct placet_value *value);

/**
 * An element of a set, counted in ascending order.
 */
enum placet_status placet_value_element(const struct placet_value *value,
                                        size_t index,
                                        struct placet_value **out,
                                        struct placet_error **error);

/**
 * The value as text: `true`, `5/2`, `{#0, #3}`.
 */
enum placet_status placet_value_text(const struct placet_value *value,
                                     struct placet_text **out,
                                     struct placet_error **error);

/**
 * Frees a value that a call returned through `out`, never one that was lent.
 */
void placet_value_free(struct placet_value *value);

/**
 * The replies, as `placet query` prints them.
 */
enum placet_status placet_report_of_replies(const struct placet_replies *replies,
                                            struct placet_report **out,
                                            struct placet_error **error);

/**
 * A picture of the net with its initial marking.
 */
enum placet_status placet_picture_of_net(const struct placet_net *net,
                                         struct placet_picture **out,
                                         struct placet_error **error);

/**
 * A picture of the markings along `count` firings. Those from `loop_start` on repeat forever,
 * unless that is `SIZE_MAX`.
 */
enum placet_status placet_picture_of_witness(const struct placet_net *net,
                                             const size_t *steps,
                                             size_t count,
                                             size_t loop_start,
                                             struct placet_picture **out,
                                             struct placet_error **error);

/**
 * A picture of a state graph of any kind.
 */
enum placet_status placet_picture_of_graph(const struct placet_graph *graph,
                                           struct placet_picture **out,
                                           struct placet_error **error);

/**
 * A picture of the events and conditions of a prefix.
 */
enum placet_status placet_picture_of_prefix(const struct placet_prefix *prefix,
                                            struct placet_picture **out,
                                            struct placet_error **error);

/**
 * A picture of a Petri graph: whole if `with_net` is set, or else its hypergraph alone.
 */
enum placet_status placet_picture_of_petri_graph(const struct placet_petri_graph *graph,
                                                 bool with_net,
                                                 struct placet_picture **out,
                                                 struct placet_error **error);

/**
 * Shows what can be reached from this state of a graph or, if `backward`, what can reach it.
 */
enum placet_status placet_picture_set_start(struct placet_picture *picture,
                                            size_t state,
                                            bool backward,
                                            struct placet_error **error);

/**
 * Shows only what is near a place in a net: within two arcs, unless a depth is set.
 */
enum placet_status placet_picture_set_around(struct placet_picture *picture,
                                             size_t place,
                                             struct placet_error **error);

/**
 * Shows only what is within `depth` edges of a graph's start, arcs of a net's marked places, or
 * events of a prefix's beginning.
 */
enum placet_status placet_picture_set_depth(struct placet_picture *picture,
                                            size_t depth,
                                            struct placet_error **error);

/**
 * Marks a run of `count` firings in a graph or a net. A net shows the marking that it reaches.
 */
enum placet_status placet_picture_set_highlight(struct placet_picture *picture,
                                                const size_t *steps,
                                                size_t count,
                                                struct placet_error **error);

/**
 * Whether a graph shows its markings and transitions, as it does by default, or numbers alone.
 */
enum placet_status placet_picture_set_labels(struct placet_picture *picture,
                                             bool labels,
                                             struct placet_error **error);

/**
 * Sets one of the `PLACET_DIRECTION_*`. By default a picture reads down, unless that is very wide.
 */
enum placet_status placet_picture_set_direction(struct placet_picture *picture,
                                                uint32_t direction,
                                                struct placet_error **error);

/**
 * The same net with a new drawing, laid out in one of the `PLACET_DIRECTION_*`.
 */
enum placet_status placet_net_lay_out(const struct placet_net *net,
                                      uint32_t direction,
                                      const struct placet_budget *budget,
                                      struct placet_net **out,
                                      struct placet_error **error);

/**
 * Replaces the heading.
 */
enum placet_status placet_picture_set_title(struct placet_picture *picture,
                                            struct placet_str title,
                                            struct placet_error **error);

/**
 * Allows this many nodes, and four times as many edges: by default 500 in SVG and 20,000 in DOT.
 */
enum placet_status placet_picture_set_limit(struct placet_picture *picture,
                                            size_t nodes,
                                            struct placet_error **error);

/**
 * The picture as an SVG document. One past the limit is an error that gives advice.
 */
enum placet_status placet_picture_svg(const struct placet_picture *picture,
                                      const struct placet_budget *budget,
                                      struct placet_text **out,
                                      struct placet_error **error);

/**
 * The picture in Graphviz's DOT language.
 */
enum placet_status placet_picture_dot(const struct placet_picture *picture,
                                      const struct placet_budget *budget,
                                      struct placet_text **out,
                                      struct placet_error **error);

/**
 * Frees the picture.
 */
void placet_picture_free(struct placet_picture *picture);

/**
 * Makes the first run, and keeps its events.
 */
enum placet_status placet_simulator_record(const struct placet_simulator *simulator,
                                           const struct placet_budget *budget,
                                           struct placet_recording **out,
                                           struct placet_error **error);

/**
 * Reads a saved trace of the net, and replays it to check it.
 */
enum placet_status placet_recording_read_file(const struct placet_net *net,
                                              struct placet_str path,
                                              const struct placet_budget *budget,
                                              struct placet_recording **out,
                                              struct placet_error **error);

/**
 * `placet_recording_read_file` for the contents of a file.
 */
enum placet_status placet_recording_read_bytes(const struct placet_net *net,
                                               struct placet_str bytes,
                                               const struct placet_budget *budget,
                                               struct placet_recording **out,
                                               struct placet_error **error);

/**
 * The number of events.
 */
size_t placet_recording_event_count(const struct placet_recording *recording);

/**
 * The event at a position.
 */
enum placet_status placet_recording_event(const struct placet_recording *recording,
                                          size_t index,
                                          struct placet_event *out,
                                          struct placet_error **error);

/**
 * The time at which the run ended.
 */
double placet_recording_end(const struct placet_recording *recording);

/**
 * The measures of the run after a warm-up such as "0" or "2 sec".
 */
enum placet_status placet_recording_statistics(const struct placet_recording *recording,
                                               struct placet_str warm_up,
                                               const struct placet_budget *budget,
                                               struct placet_statistics **out,
                                               struct placet_error **error);

/**
 * The token game as an animated SVG document of at most `events` events, `seconds` for each.
 */
enum placet_status placet_recording_animate(const struct placet_recording *recording,
                                            size_t events,
                                            double seconds,
                                            const struct placet_budget *budget,
                                            struct placet_text **out,
                                            struct placet_error **error);

/**
 * Frees the recording.
 */
void placet_recording_free(struct placet_recording *recording);

/**
 * A plot of the tokens of each place over time.
 */
enum placet_status placet_plot_of_tokens(const struct placet_recording *recording,
                                         struct placet_plot **out,
                                         struct placet_error **error);

/**
 * A plot of when each transition starts, and how many of its firings are in progress.
 */
enum placet_status placet_plot_of_firings(const struct placet_recording *recording,
                                          struct placet_plot **out,
                                          struct placet_error **error);

/**
 * A plot of measures against a swept constant, with no curve yet.
 */
enum placet_status placet_plot_of_curves(struct placet_str x_label,
                                         struct placet_str y_label,
                                         struct placet_plot **out,
                                         struct placet_error **error);

/**
 * Adds a line through `count` points. A `y` that is not a number leaves a gap.
 */
enum placet_status placet_plot_add_curve(struct placet_plot *plot,
                                         struct placet_str name,
                                         const double *x,
                                         const double *y,
                                         size_t count,
                                         struct placet_error **error);

/**
 * Gives the lines that are added from now on a vertical axis of their own, below the last.
 */
enum placet_status placet_plot_add_axis(struct placet_plot *plot,
                                        struct placet_str label,
                                        struct placet_error **error);

/**
 * Chooses the places, or the transitions, that get a lane. By default they are the first 40.
 */
enum placet_status placet_plot_set_lanes(struct placet_plot *plot,
                                         const size_t *indexes,
                                         size_t count,
                                         struct placet_error **error);

/**
 * Shows only this stretch of a run, in milliseconds or steps.
 */
enum placet_status placet_plot_set_window(struct placet_plot *plot,
                                          double from,
                                          double to,
                                          struct placet_error **error);

/**
 * Replaces the heading.
 */
enum placet_status placet_plot_set_title(struct placet_plot *plot,
                                         struct placet_str title,
                                         struct placet_error **error);

/**
 * The plot as an SVG document.
 */
enum placet_status placet_plot_svg(const struct placet_plot *plot,
                                   const struct placet_budget *budget,
                                   struct placet_text **out,
                                   struct placet_error **error);

/**
 * Frees the plot.
 */
void placet_plot_free(struct placet_plot *plot);

/**
 * A printer of the whole graph, in 80 columns.
 */
enum placet_status placet_printer_new(const struct placet_graph *graph,
                                      struct placet_printer **out,
                                      struct placet_error **error);

/**
 * Starts at `state`, and follows edges from target to source if `backward` is set.
 */
enum placet_status placet_printer_set_start(struct placet_printer *printer,
                                            size_t state,
                                            bool backward,
                                            struct placet_error **error);

/**
 * Shows only the states within `depth` edges of the start.
 */
enum placet_status placet_printer_set_depth(struct placet_printer *printer,
                                            size_t depth,
                                            struct placet_error **error);

/**
 * Keeps lines within this many columns, unless a single name is too long for that.
 */
enum placet_status placet_printer_set_width(struct placet_printer *printer,
                                            size_t columns,
                                            struct placet_error **error);

/**
 * Whether edges show their transitions, as they do by default.
 */
enum placet_status placet_printer_set_labels(struct placet_printer *printer,
                                             bool labels,
                                             struct placet_error **error);

/**
 * The whole text.
 */
enum placet_status placet_printer_text(const struct placet_printer *printer,
                                       const struct placet_budget *budget,
                                       struct placet_text **out,
                                       struct placet_error **error);

/**
 * Frees the printer.
 */
void placet_printer_free(struct placet_printer *printer);

/**
 * A net's size and features, as `placet info` prints them.
 */
enum placet_status placet_report_of_net(const struct placet_net *net,
                                        struct placet_report **out,
                                        struct placet_error **error);

/**
 * The answers that an engine gave to `properties` of `net`, as `placet check` prints them.
 */
enum placet_status placet_report_of_answers(const struct placet_net *net,
                                            const struct placet_properties *properties,
                                            const struct placet_answers *answers,
                                            struct placet_report **out,
                                            struct placet_error **error);

/**
 * The figures of the state space of `net`, as `placet states` prints them.
 */
enum placet_status placet_report_of_summary(const struct placet_net *net,
                                            const struct placet_summary *summary,
                                            struct placet_report **out,
                                            struct placet_error **error);

/**
 * A graph's kind and size, as `placet graph` prints them, on request with its components.
 */
enum placet_status placet_report_of_graph(const struct placet_graph *graph,
                                          bool with_components,
                                          const struct placet_budget *budget,
                                          struct placet_report **out,
                                          struct placet_error **error);

/**
 * The size of a prefix of the unfolding of `net`, as `placet unfold` prints it.
 */
enum placet_status placet_report_of_prefix(const struct placet_net *net,
                                           const struct placet_prefix *prefix,
                                           struct placet_report **out,
                                           struct placet_error **error);

/**
 * The statistics of random runs of `net`, as `placet simulate` prints them. `confidence` is the
 * level that the simulator was given.
 */
enum placet_status placet_report_of_statistics(const struct placet_net *net,
                                               const struct placet_statistics *statistics,
                                               double confidence,
                                               struct placet_report **out,
                                               struct placet_error **error);

/**
 * Finds the lists whose `PLACET_LIST_*` bits are set, as `placet structure` does.
 */
enum placet_status placet_report_of_structure(const struct placet_net *net,
                                              uint32_t listings,
                                              const struct placet_budget *budget,
                                              struct placet_report **out,
                                              struct placet_error **error);

/**
 * Answers an examination of the Model Checking Contest, such as "CTLFireability", on a folder with
 * model.pnml and the property files, as `placet mcc` does. The report's text is the contest's
 * lines. Unless `output` is NULL, it gets each line as soon as that is known.
 */
enum placet_status placet_report_of_examination(struct placet_str folder,
                                                struct placet_str examination,
                                                size_t threads,
                                                const struct placet_output_callbacks *output,
                                                const struct placet_budget *budget,
                                                struct placet_report **out,
                                                struct placet_error **error);

/**
 * The same, with only the verdicts whose evidence was checked, as `placet mcc --certified` does.
 */
enum placet_status placet_report_of_certified_examination(struct placet_str folder,
                                                          struct placet_str examination,
                                                          size_t threads,
                                                          const struct placet_output_callbacks *output,
                                                          const struct placet_budget *budget,
                                                          struct placet_report **out,
                                                          struct placet_error **error);

/**
 * Lends the text for people, which later versions may change.
 */
struct placet_str placet_report_text(const struct placet_report *report);

/**
 * Lends the result as one JSON object. Its keys stay as they are, and later versions may add more.
 */
struct placet_str placet_report_json(const struct placet_report *report);

/**
 * Whether every question has an answer, whatever the verdict, and no limit cut anything short.
 */
bool placet_report_is_answered(const struct placet_report *report);

/**
 * Lends a remark for people that is no part of the result, or "" after the last.
 */
struct placet_str placet_report_note(const struct placet_report *report, size_t index);

/**
 * Frees the report.
 */
void placet_report_free(struct placet_report *report);

/**
 * Replays any witness of `net`, with its guards and actions.
 */
enum placet_status placet_step_table_of_trace(const struct placet_net *net,
                                              const struct placet_trace *trace,
                                              struct placet_step_table **out,
                                              struct placet_error **error);

/**
 * Replays a run of a host's model.
 */
enum placet_status placet_step_table_of_path(const struct placet_model *model,
                                             const struct placet_model_path *path,
                                             struct placet_step_table **out,
                                             struct placet_error **error);

/**
 * Lends the table as text for people.
 */
struct placet_str placet_step_table_text(const struct placet_step_table *table);

/**
 * The number of steps, with the repeating part once.
 */
size_t placet_step_table_length(const struct placet_step_table *table);

/**
 * Whether the run ends in a part that repeats. If so its first position is stored in `start`.
 */
bool placet_step_table_loop_start(const struct placet_step_table *table, size_t *start);

/**
 * Lends the name of a step's transition or group.
 */
struct placet_str placet_step_table_name(const struct placet_step_table *table, size_t step);

/**
 * The number of places, variables or slots that a step changes.
 */
size_t placet_step_table_change_count(const struct placet_step_table *table, size_t step);

/**
 * Lends the name of one of those.
 */
struct placet_str placet_step_table_change_name(const struct placet_step_table *table,
                                                size_t step,
                                                size_t index);

/**
 * Whether it is a place.
 */
bool placet_step_table_change_is_place(const struct placet_step_table *table,
                                       size_t step,
                                       size_t index);

/**
 * Its value before the step.
 */
int64_t placet_step_table_change_before(const struct placet_step_table *table,
                                        size_t step,
                                        size_t index);

/**
 * Its value after the step.
 */
int64_t placet_step_table_change_after(const struct placet_step_table *table,
                                       size_t step,
                                       size_t index);

/**
 * Frees the table.
 */
void placet_step_table_free(struct placet_step_table *table);

/**
 * Reads the net in `contents` once for each of `values`, such as "timeout=200..1s:50" or
 * "n=2..6; load=0.5,0.9", and computes `measures` such as "throughput:send", "utilisation:send" or
 * "tokens:idle" with one of the `PLACET_PRECISION_*`. A net with rates also has "waiting:PLACE",
 * "probability:PREDICATE", "reach:PREDICATE" and "mean_time:PREDICATE". The limits of states and
 * memory hold for each point.
 */
enum placet_status placet_sweep_run(struct placet_str contents,
                                    const struct placet_reader *reader,
                                    struct placet_str values,
                                    const struct placet_str *measures,
                                    size_t count,
                                    uint32_t precision,
                                    const struct placet_budget *budget,
                                    struct placet_sweep **out,
                                    struct placet_error **error);

/**
 * The points of a sweep, as `placet timed --sweep` prints them.
 */
enum placet_status placet_report_of_sweep(const struct placet_sweep *sweep,
                                          struct placet_report **out,
                                          struct placet_error **error);

/**
 * A plot with one curve for each measure of a sweep, and an axis for each unit.
 */
enum placet_status placet_plot_of_sweep(const struct placet_sweep *sweep,
                                        struct placet_plot **out,
                                        struct placet_error **error);

/**
 * Frees the sweep.
 */
void placet_sweep_free(struct placet_sweep *sweep);

/**
 * An approximator that starts from the system's first initial graph.
 */
enum placet_status placet_approximator_new(const struct placet_system *system,
                                           struct placet_approximator **out,
                                           struct placet_error **error);

/**
 * Starts from the initial graph at this position.
 */
enum placet_status placet_approximator_set_initial(struct placet_approximator *approximator,
                                                   size_t position,
                                                   struct placet_error **error);

/**
 * Fixes the depth k, above which nothing is merged.
 */
enum placet_status placet_approximator_set_depth(struct placet_approximator *approximator,
                                                 size_t depth,
                                                 struct placet_error **error);

/**
 * Frees the depth, and chooses by a `PLACET_METHOD_*` how patterns are decided.
 */
enum placet_status placet_approximator_set_method(struct placet_approximator *approximator,
                                                  uint32_t method,
                                                  struct placet_error **error);

/**
 * Ends each search for a rewriting sequence once its graphs have this many edges in all.
 */
enum placet_status placet_approximator_set_search_effort(struct placet_approximator *approximator,
                                                         size_t edges,
                                                         struct placet_error **error);

/**
 * The Petri graph, at depth 0 unless one was set. The end of the budget is an error.
 */
enum placet_status placet_approximator_unfold(const struct placet_approximator *approximator,
                                              const struct placet_budget *budget,
                                              struct placet_petri_graph **out,
                                              struct placet_error **error);

/**
 * Decides whether each pattern occurs. Unless a depth was set it goes on until all are decided
 * or the budget ends, so give the budget a limit.
 */
enum placet_status placet_approximator_check(const struct placet_approximator *approximator,
                                             const struct placet_patterns *patterns,
                                             const struct placet_budget *budget,
                                             struct placet_findings **out,
                                             struct placet_error **error);

/**
 * Frees the approximator.
 */
void placet_approximator_free(struct placet_approximator *approximator);

/**
 * What is known of the pattern at this position. Unknown if there is none.
 */
enum placet_finding placet_findings_get(const struct placet_findings *findings, size_t pattern);

/**
 * How the pattern at this position was shown absent.
 */
enum placet_absence placet_findings_proof(const struct placet_findings *findings, size_t pattern);

/**
 * The checked evidence for the absent patterns, but those whose proof is exhaustive.
 */
enum placet_status placet_findings_certificate(const struct placet_findings *findings,
                                               const struct placet_budget *budget,
                                               struct placet_system_certificate **out,
                                               struct placet_error **error);

/**
 * Why a pattern is unknown. The text is empty if it is not.
 */
enum placet_status placet_findings_reason(const struct placet_findings *findings,
                                          size_t pattern,
                                          struct placet_text **out,
                                          struct placet_error **error);

/**
 * What ended the check early, if the budget did.
 */
enum placet_stop placet_findings_stop(const struct placet_findings *findings);

/**
 * The last Petri graph that was finished or, with the automatic method, the last that proved a
 * pattern absent. An error if there is none.
 */
enum placet_status placet_findings_petri_graph(const struct placet_findings *findings,
                                               struct placet_petri_graph **out,
                                               struct placet_error **error);

/**
 * The rule of each step that leads to a pattern that occurs.
 */
enum placet_status placet_findings_rules(const struct placet_findings *findings,
                                         size_t pattern,
                                         struct placet_indexes **out,
                                         struct placet_error **error);

/**
 * The edges that one of those steps matches, as `placet_system_rewrite` takes them. One past the
 * last step, the edges that the pattern matches in the result.
 */
enum placet_status placet_findings_matched_edges(const struct placet_findings *findings,
                                                 size_t pattern,
                                                 size_t step,
                                                 struct placet_indexes **out,
                                                 struct placet_error **error);

/**
 * The graph that those steps lead to.
 */
enum placet_status placet_findings_result(const struct placet_findings *findings,
                                          size_t pattern,
                                          struct placet_hypergraph **out,
                                          struct placet_error **error);

/**
 * Frees the findings.
 */
void placet_findings_free(struct placet_findings *findings);

/**
 * The findings with their rewriting sequences, as `placet approximate` prints them.
 */
enum placet_status placet_report_of_findings(const struct placet_findings *findings,
                                             struct placet_report **out,
                                             struct placet_error **error);

/**
 * Reads the text of a certificate for `system`. Reading does not check it.
 */
enum placet_status placet_system_certificate_parse(struct placet_str text,
                                                   const struct placet_system *system,
                                                   const struct placet_budget *budget,
                                                   struct placet_system_certificate **out,
                                                   struct placet_error **error);

/**
 * The text of the certificate's file.
 */
enum placet_status placet_system_certificate_text(const struct placet_system_certificate *certificate,
                                                  struct placet_text **out,
                                                  struct placet_error **error);

/**
 * Succeeds if every claim is proved. If one is not, or there is none, the status is
 * `PLACET_ERROR_INVALID` and the message says what fails.
 */
enum placet_status placet_system_certificate_check(const struct placet_system_certificate *certificate,
                                                   const struct placet_budget *budget,
                                                   struct placet_error **error);

/**
 * The patterns that are claimed absent from the initial graph at this position.
 */
enum placet_status placet_system_certificate_claims(const struct placet_system_certificate *certificate,
                                                    size_t initial,
                                                    struct placet_patterns **out,
                                                    struct placet_error **error);

/**
 * Frees the certificate.
 */
void placet_system_certificate_free(struct placet_system_certificate *certificate);

/**
 * An empty graph. Its name may be empty.
 */
enum placet_status placet_hypergraph_new(struct placet_str name,
                                         struct placet_hypergraph **out,
                                         struct placet_error **error);

/**
 * Reads a graph without a name from edges such as `Link(x,y) Tail(y)`.
 */
enum placet_status placet_hypergraph_parse(struct placet_str text,
                                           struct placet_hypergraph **out,
                                           struct placet_error **error);

/**
 * Adds an edge that is attached to the `count` nodes named in `nodes`, and those that are new.
 */
enum placet_status placet_hypergraph_add_edge(struct placet_hypergraph *graph,
                                              struct placet_str label,
                                              const struct placet_str *nodes,
                                              size_t count,
                                              struct placet_error **error);

/**
 * Lends the graph's name.
 */
struct placet_str placet_hypergraph_name(const struct placet_hypergraph *graph);

/**
 * The number of nodes.
 */
size_t placet_hypergraph_node_count(const struct placet_hypergraph *graph);

/**
 * Lends a node's name, which is empty if there is no such node.
 */
struct placet_str placet_hypergraph_node_name(const struct placet_hypergraph *graph, size_t node);

/**
 * The number of edges.
 */
size_t placet_hypergraph_edge_count(const struct placet_hypergraph *graph);

/**
 * Lends an edge's label, which is empty if there is no such edge.
 */
struct placet_str placet_hypergraph_edge_label(const struct placet_hypergraph *graph, size_t edge);

/**
 * The nodes that an edge is attached to, in order.
 */
enum placet_status placet_hypergraph_edge_nodes(const struct placet_hypergraph *graph,
                                                size_t edge,
                                                struct placet_indexes **out,
                                                struct placet_error **error);

/**
 * The edges as text, such as `Link(x,y) Tail(y)`.
 */
enum placet_status placet_hypergraph_text(const struct placet_hypergraph *graph,
                                          struct placet_text **out,
                                          struct placet_error **error);

/**
 * Frees the graph.
 */
void placet_hypergraph_free(struct placet_hypergraph *graph);

/**
 * An empty list.
 */
struct placet_patterns *placet_patterns_new(void);

/**
 * Reads the patterns in the file at `path`, which holds GXL or `error` lines.
 */
enum placet_status placet_patterns_read_file(struct placet_str path,
                                             const struct placet_budget *budget,
                                             struct placet_patterns **out,
                                             struct placet_error **error);

/**
 * Reads the patterns in the `contents` of a file.
 */
enum placet_status placet_patterns_read_bytes(struct placet_str contents,
                                              const struct placet_budget *budget,
                                              struct placet_patterns **out,
                                              struct placet_error **error);

/**
 * Adds a copy of `pattern`.
 */
enum placet_status placet_patterns_add(struct placet_patterns *patterns,
                                       const struct placet_hypergraph *pattern,
                                       struct placet_error **error);

/**
 * The number of patterns.
 */
size_t placet_patterns_count(const struct placet_patterns *patterns);

/**
 * Lends a pattern's name, which is empty if there is no such pattern.
 */
struct placet_str placet_patterns_name(const struct placet_patterns *patterns, size_t pattern);

/**
 * Frees the list.
 */
void placet_patterns_free(struct placet_patterns *patterns);

/**
 * The depth k at which it was built.
 */
size_t placet_petri_graph_depth(const struct placet_petri_graph *graph);

/**
 * The number of nodes of its hypergraph.
 */
size_t placet_petri_graph_node_count(const struct placet_petri_graph *graph);

/**
 * Its net, which every engine and writer takes.
 */
enum placet_status placet_petri_graph_net(const struct placet_petri_graph *graph,
                                          struct placet_net **out,
                                          struct placet_error **error);

/**
 * Lends the label that a place has as an edge, which is empty if there is no such place.
 */
struct placet_str placet_petri_graph_label(const struct placet_petri_graph *graph, size_t place);

/**
 * The nodes that a place is attached to as an edge.
 */
enum placet_status placet_petri_graph_nodes(const struct placet_petri_graph *graph,
                                            size_t place,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * The rule whose steps a transition stands for.
 */
enum placet_status placet_petri_graph_rule(const struct placet_petri_graph *graph,
                                           size_t transition,
                                           size_t *out,
                                           struct placet_error **error);

/**
 * The other labels, as positions for `placet_system_label`, whose edges may share a node with an
 * edge of `label`. The node is at `position` in both, or anywhere if that is `SIZE_MAX`.
 */
enum placet_status placet_petri_graph_labels_meeting(const struct placet_petri_graph *graph,
                                                     struct placet_str label,
                                                     size_t position,
                                                     struct placet_indexes **out,
                                                     struct placet_error **error);

/**
 * The Petri graph as a GXL document.
 */
enum placet_status placet_petri_graph_gxl(const struct placet_petri_graph *graph,
                                          struct placet_text **out,
                                          struct placet_error **error);

/**
 * Computes the minimal coverability set of the net, from which all bounds follow.
 */
enum placet_status placet_petri_graph_bounds(const struct placet_petri_graph *graph,
                                             const struct placet_budget *budget,
                                             struct placet_label_bounds **out,
                                             struct placet_error **error);

/**
 * Frees the Petri graph.
 */
void placet_petri_graph_free(struct placet_petri_graph *graph);

/**
 * In decimal, a bound on the edges that have any of the `count` labels, all counted together. The
 * text is empty if the approximation gives no bound.
 */
enum placet_status placet_label_bounds_of(const struct placet_label_bounds *bounds,
                                          const struct placet_str *labels,
                                          size_t count,
                                          struct placet_text **out,
                                          struct placet_error **error);

/**
 * Frees the bounds.
 */
void placet_label_bounds_free(struct placet_label_bounds *bounds);

/**
 * A builder without graphs or rules.
 */
struct placet_system_builder *placet_system_builder_new(void);

/**
 * Adds an initial graph. Each is analysed by itself.
 */
enum placet_status placet_system_builder_add_initial(struct placet_system_builder *builder,
                                                     const struct placet_hypergraph *graph,
                                                     struct placet_error **error);

/**
 * Adds a rule that deletes the edges of `left` and adds those of `right`. Nodes of the same name
 * are the same node, and those that only `right` has are fresh.
 */
enum placet_status placet_system_builder_add_rule(struct placet_system_builder *builder,
                                                  struct placet_str name,
                                                  const struct placet_hypergraph *left,
                                                  const struct placet_hypergraph *right,
                                                  struct placet_error **error);

/**
 * The system so far. A rule outside the theory is refused here, with its name and the reason.
 */
enum placet_status placet_system_builder_build(const struct placet_system_builder *builder,
                                               struct placet_system **out,
                                               struct placet_error **error);

/**
 * Frees the builder.
 */
void placet_system_builder_free(struct placet_system_builder *builder);

/**
 * Reads the file at `path`: GTXL, rules as text, or an object-based graph grammar.
 */
enum placet_status placet_system_read_file(struct placet_str path,
                                           const struct placet_budget *budget,
                                           struct placet_system **out,
                                           struct placet_error **error);

/**
 * Reads the system in the `contents` of a file.
 */
enum placet_status placet_system_read_bytes(struct placet_str contents,
                                            const struct placet_budget *budget,
                                            struct placet_system **out,
                                            struct placet_error **error);

/**
 * The system in the text syntax for rules.
 */
enum placet_status placet_system_text(const struct placet_system *system,
                                      struct placet_text **out,
                                      struct placet_error **error);

/**
 * The number of initial graphs.
 */
size_t placet_system_initial_count(const struct placet_system *system);

/**
 * A copy of an initial graph.
 */
enum placet_status placet_system_initial(const struct placet_system *system,
                                         size_t position,
                                         struct placet_hypergraph **out,
                                         struct placet_error **error);

/**
 * The number of rules.
 */
size_t placet_system_rule_count(const struct placet_system *system);

/**
 * Lends a rule's name, which is empty if there is no such rule.
 */
struct placet_str placet_system_rule_name(const struct placet_system *system, size_t rule);

/**
 * The number of labels.
 */
size_t placet_system_label_count(const struct placet_system *system);

/**
 * Lends a label, which is empty if there is none at this position.
 */
struct placet_str placet_system_label(const struct placet_system *system, size_t position);

/**
 * A copy of the error patterns that the system's file declared.
 */
enum placet_status placet_system_patterns(const struct placet_system *system,
                                          struct placet_patterns **out,
                                          struct placet_error **error);

/**
 * The graph after one step, in which the rule's left edges match the `count` positions in `edges`.
 */
enum placet_status placet_system_rewrite(const struct placet_system *system,
                                         const struct placet_hypergraph *graph,
                                         size_t rule,
                                         const size_t *edges,
                                         size_t count,
                                         struct placet_hypergraph **out,
                                         struct placet_error **error);

/**
 * Frees the system.
 */
void placet_system_free(struct placet_system *system);

/**
 * Finds all of one `PLACET_STRUCTURE_*`. Except for flows, there can be exponentially many.
 */
enum placet_status placet_net_structure(const struct placet_net *net,
                                        uint32_t which,
                                        const struct placet_budget *budget,
                                        struct placet_vectors **out,
                                        struct placet_error **error);

/**
 * The number of invariants, siphons or traps.
 */
size_t placet_vectors_count(const struct placet_vectors *vectors);

/**
 * Lends the terms of one of them, or NULL, and stores their number in `count`.
 */
const struct placet_weighted_node *placet_vectors_get(const struct placet_vectors *vectors,
                                                      size_t index,
                                                      size_t *count);

/**
 * Frees the vectors.
 */
void placet_vectors_free(struct placet_vectors *vectors);

/**
 * The largest of the `PLACET_STRUCTURE_SIPHONS` or `PLACET_STRUCTURE_TRAPS` among `places`.
 */
enum placet_status placet_net_largest_within(const struct placet_net *net,
                                             uint32_t which,
                                             const size_t *places,
                                             size_t count,
                                             struct placet_indexes **out,
                                             struct placet_error **error);

/**
 * Reduces `net` as far as all of `properties` allow.
 */
enum placet_status placet_reduction_new(const struct placet_net *net,
                                        const struct placet_properties *properties,
                                        const struct placet_budget *budget,
                                        struct placet_reduction **out,
                                        struct placet_error **error);

/**
 * The smaller net.
 */
enum placet_status placet_reduction_net(const struct placet_reduction *reduction,
                                        struct placet_net **out,
                                        struct placet_error **error);

/**
 * What to ask of the smaller net, in the order of the given properties.
 */
enum placet_status placet_reduction_properties(const struct placet_reduction *reduction,
                                               struct placet_properties **out,
                                               struct placet_error **error);

/**
 * Turns any engine's answers to those properties into answers for the given net, with their
 * witnesses replayed there.
 */
enum placet_status placet_reduction_lift(const struct placet_reduction *reduction,
                                         const struct placet_answers *answers,
                                         struct placet_answers **out,
                                         struct placet_error **error);

/**
 * Frees the reduction.
 */
void placet_reduction_free(struct placet_reduction *reduction);

/**
 * The timed graph. If the budget ends it is partial, and `placet_graph_growth` may tell why.
 */
enum placet_status placet_timed_graph(const struct placet_net *net,
                                      const struct placet_budget *budget,
                                      struct placet_graph **out,
                                      struct placet_error **error);

/**
 * The graph of markings and values of variables, which ignores times and frequencies.
 */
enum placet_status placet_interpreted_graph(const struct placet_net *net,
                                            const struct placet_budget *budget,
                                            struct placet_graph **out,
                                            struct placet_error **error);

/**
 * What had grown most when a timed or interpreted graph was cut short. It may be empty.
 */
enum placet_status placet_graph_growth(const struct placet_graph *graph,
                                       struct placet_text **out,
                                       struct placet_error **error);

/**
 * The decision graph of a net, built without keeping the states between its nodes.
 */
enum placet_status placet_decisions_of_net(const struct placet_net *net,
                                           const struct placet_budget *budget,
                                           struct placet_decisions **out,
                                           struct placet_error **error);

/**
 * The decision graph of a complete timed graph.
 */
enum placet_status placet_decisions_of_graph(const struct placet_graph *graph,
                                             const struct placet_budget *budget,
                                             struct placet_decisions **out,
                                             struct placet_error **error);

/**
 * The number of nodes.
 */
size_t placet_decisions_node_count(const struct placet_decisions *decisions);

/**
 * The number of nodes that several edges leave.
 */
size_t placet_decisions_decision_count(const struct placet_decisions *decisions);

/**
 * The number of edges, which are sorted by source.
 */
size_t placet_decisions_edge_count(const struct placet_decisions *decisions);

/**
 * Stores a node's marking in `tokens`, which has `len` entries, one for each place.
 */
enum placet_status placet_decisions_marking(const struct placet_decisions *decisions,
                                            size_t node,
                                            uint64_t *tokens,
                                            size_t len,
                                            struct placet_error **error);

/**
 * The nodes that an edge joins. Either output may be NULL.
 */
enum placet_status placet_decisions_edge(const struct placet_decisions *decisions,
                                         size_t edge,
                                         size_t *source,
                                         size_t *target,
                                         struct placet_error **error);

/**
 * The probability that an edge is taken from its source.
 */
enum placet_status placet_decisions_probability(const struct placet_decisions *decisions,
                                                size_t edge,
                                                double *value,
                                                struct placet_text **exact,
                                                struct placet_error **error);

/**
 * The milliseconds that pass along an edge.
 */
enum placet_status placet_decisions_delay(const struct placet_decisions *decisions,
                                          size_t edge,
                                          double *value,
                                          struct placet_text **exact,
                                          struct placet_error **error);

/**
 * The milliseconds that tokens spend in a place along an edge, added up.
 */
enum placet_status placet_decisions_token_time(const struct placet_decisions *decisions,
                                               size_t edge,
                                               size_t place,
                                               double *value,
                                               struct placet_text **exact,
                                               struct placet_error **error);

/**
 * The transitions that start along an edge, in order.
 */
enum placet_status placet_decisions_firings(const struct placet_decisions *decisions,
                                            size_t edge,
                                            struct placet_indexes **out,
                                            struct placet_error **error);

/**
 * A picture of a decision graph, with the probability, delay and firings of each edge.
 */
enum placet_status placet_picture_of_decisions(const struct placet_decisions *decisions,
                                               struct placet_picture **out,
                                               struct placet_error **error);

/**
 * Frees the decision graph.
 */
void placet_decisions_free(struct placet_decisions *decisions);

/**
 * Computes every measure, with one of the `PLACET_PRECISION_*`.
 */
enum placet_status placet_decisions_solve(const struct placet_decisions *decisions,
                                          uint32_t precision,
                                          const struct placet_budget *budget,
                                          struct placet_performance **out,
                                          struct placet_error **error);

/**
 * Whether the measures are approximate. If so, the residual of the chain is stored.
 */
bool placet_performance_residual(const struct placet_performance *performance, double *residual);

/**
 * One of the first six `PLACET_MEASURE_*`, for the thing at `index`. `exact` gets NULL if it is approximate.
 * The first four are errors if no time passes in some recurrent class.
 */
enum placet_status placet_performance_measure(const struct placet_performance *performance,
                                              uint32_t measure,
                                              size_t index,
                                              double *value,
                                              struct placet_text **exact,
                                              struct placet_error **error);

/**
 * The number of dead states.
 */
size_t placet_performance_dead_count(const struct placet_performance *performance);

/**
 * The node of the decision graph that is the dead state at `index`.
 */
enum placet_status placet_performance_dead_node(const struct placet_performance *performance,
                                                size_t index,
                                                size_t *out,
                                                struct placet_error **error);

/**
 * Frees the measures.
 */
void placet_performance_free(struct placet_performance *performance);

/**
 * Computes every measure with one of the `PLACET_PRECISION_*`, as `placet timed --direct` does, and
 * on request lists the edges.
 */
enum placet_status placet_report_of_decisions(const struct placet_decisions *decisions,
                                              uint32_t precision,
                                              bool with_edges,
                                              const struct placet_budget *budget,
                                              struct placet_report **out,
                                              struct placet_error **error);

/**
 * An analyser of the net's long run.
 */
enum placet_status placet_markov_analyser_new(const struct placet_net *net,
                                              struct placet_markov_analyser **out,
                                              struct placet_error **error);

/**
 * Computes with one of the `PLACET_PRECISION_*`. Nothing at a given time is exact.
 */
enum placet_status placet_markov_analyser_set_precision(struct placet_markov_analyser *analyser,
                                                        uint32_t precision,
                                                        struct placet_error **error);

/**
 * Aims for this many significant digits, from 1 to 15, in approximate measures.
 */
enum placet_status placet_markov_analyser_set_digits(struct placet_markov_analyser *analyser,
                                                     uint32_t digits,
                                                     struct placet_error **error);

/**
 * Solves with up to this many threads, the caller's among them.
 */
enum placet_status placet_markov_analyser_set_threads(struct placet_markov_analyser *analyser,
                                                      size_t threads,
                                                      struct placet_error **error);

/**
 * Asks about a time such as "2 sec" in place of the long run, or about reaching the goal by then.
 */
enum placet_status placet_markov_analyser_set_time(struct placet_markov_analyser *analyser,
                                                   struct placet_str time,
                                                   struct placet_error **error);

/**
 * Asks only for the chance of reaching `goal`, which is copied, and the mean time until then.
 */
enum placet_status placet_markov_analyser_set_until(struct placet_markov_analyser *analyser,
                                                    const struct placet_formula *goal,
                                                    struct placet_error **error);

/**
 * Also asks for the probability of `predicate`, which is copied.
 */
enum placet_status placet_markov_analyser_add_probability(struct placet_markov_analyser *analyser,
                                                          const struct placet_formula *predicate,
                                                          struct placet_error **error);

/**
 * Also asks for the probability of each number of tokens in `place`.
 */
enum placet_status placet_markov_analyser_add_distribution(struct placet_markov_analyser *analyser,
                                                           size_t place,
                                                           struct placet_error **error);

/**
 * Builds the chain, and solves it. It is an error if the net has other delays, a negative rate, a
 * trap of immediate transitions, or provably no end of states.
 */
enum placet_status placet_markov_analyser_solve(const struct placet_markov_analyser *analyser,
                                                const struct placet_budget *budget,
                                                struct placet_markov_measures **out,
                                                struct placet_error **error);

/**
 * Frees the analyser.
 */
void placet_markov_analyser_free(struct placet_markov_analyser *analyser);

/**
 * The states in which time passes. Unless it is NULL, `vanishing` gets the number of the others.
 */
size_t placet_markov_measures_states(const struct placet_markov_measures *measures,
                                     size_t *vanishing);

/**
 * One of the `PLACET_MEASURE_*`, for the thing at `index`, but none of edges or dead states.
 */
enum placet_status placet_markov_measures_value(const struct placet_markov_measures *measures,
                                                uint32_t measure,
                                                size_t index,
                                                struct placet_bounded *out,
                                                struct placet_error **error);

/**
 * The same as text: a fraction if it is exact, and otherwise the digits that its bound supports.
 */
enum placet_status placet_markov_measures_text(const struct placet_markov_measures *measures,
                                               uint32_t measure,
                                               size_t index,
                                               struct placet_text **out,
                                               struct placet_error **error);

/**
 * The most tokens that a place whose distribution was asked for can hold then.
 */
enum placet_status placet_markov_measures_most_tokens(const struct placet_markov_measures *measures,
                                                      size_t place,
                                                      uint64_t *out,
                                                      struct placet_error **error);

/**
 * The probability that such a place holds exactly `tokens`.
 */
enum placet_status placet_markov_measures_token_probability(const struct placet_markov_measures *measures,
                                                            size_t place,
                                                            uint64_t tokens,
                                                            struct placet_bounded *out,
                                                            struct placet_error **error);

/**
 * The measures, as `placet timed` prints them.
 */
enum placet_status placet_report_of_markov_measures(const struct placet_markov_measures *measures,
                                                    struct placet_report **out,
                                                    struct placet_error **error);

/**
 * Frees the measures.
 */
void placet_markov_measures_free(struct placet_markov_measures *measures);

/**
 * A simulator of one run with seed 0, no warm-up and no stop condition.
 */
enum placet_status placet_simulator_new(const struct placet_net *net,
                                        struct placet_simulator **out,
                                        struct placet_error **error);

/**
 * Sets the seed. The same seed gives the same runs.
 */
enum placet_status placet_simulator_set_seed(struct placet_simulator *simulator,
                                             uint64_t seed,
                                             struct placet_error **error);

/**
 * Leaves a time such as "500" (milliseconds) or "2 sec" out of each run's statistics.
 */
enum placet_status placet_simulator_set_warm_up(struct placet_simulator *simulator,
                                                struct placet_str time,
                                                struct placet_error **error);

/**
 * Ends each run at a time such as "1 min".
 */
enum placet_status placet_simulator_set_until_time(struct placet_simulator *simulator,
                                                   struct placet_str time,
                                                   struct placet_error **error);

/**
 * Ends each run once it has started `count` firings.
 */
enum placet_status placet_simulator_set_until_firings(struct placet_simulator *simulator,
                                                      uint64_t count,
                                                      struct placet_error **error);

/**
 * Ends each run once it has started `transition` `count` times.
 */
enum placet_status placet_simulator_set_until_fired(struct placet_simulator *simulator,
                                                    size_t transition,
                                                    uint64_t count,
                                                    struct placet_error **error);

/**
 * Ends each run once its marking satisfies `condition`, which is copied.
 */
enum placet_status placet_simulator_set_until(struct placet_simulator *simulator,
                                              const struct placet_formula *condition,
                                              struct placet_error **error);

/**
 * Sets the number of independent runs, and the level of their confidence intervals, such as 0.95.
 */
enum placet_status placet_simulator_set_replications(struct placet_simulator *simulator,
                                                     uint64_t count,
                                                     double confidence,
                                                     struct placet_error **error);

/**
 * Ends each run at a time such as "1 min", and measures that instant in place of the whole run.
 */
enum placet_status placet_simulator_set_time(struct placet_simulator *simulator,
                                             struct placet_str time,
                                             struct placet_error **error);

/**
 * Also measures the probability of `predicate`, which is copied.
 */
enum placet_status placet_simulator_add_probability(struct placet_simulator *simulator,
                                                    const struct placet_formula *predicate,
                                                    struct placet_error **error);

/**
 * Also measures the probability of each number of tokens in `place`.
 */
enum placet_status placet_simulator_add_distribution(struct placet_simulator *simulator,
                                                     size_t place,
                                                     struct placet_error **error);

/**
 * Goes on until each margin is at most this share of its mean, such as 0.01. Runs that are told
 * when to end become more, and others both longer and more.
 */
enum placet_status placet_simulator_set_precision(struct placet_simulator *simulator,
                                                  double share,
                                                  struct placet_error **error);

/**
 * Makes all the runs.
 */
enum placet_status placet_simulator_run(const struct placet_simulator *simulator,
                                        const struct placet_budget *budget,
                                        struct placet_statistics **out,
                                        struct placet_error **error);

/**
 * Makes all the runs, and streams the events of the first in one of the `PLACET_TRACE_*`.
 */
enum placet_status placet_simulator_run_traced(const struct placet_simulator *simulator,
                                               uint32_t format,
                                               const struct placet_output_callbacks *output,
                                               const struct placet_budget *budget,
                                               struct placet_statistics **out,
                                               struct placet_error **error);

/**
 * Frees the simulator.
 */
void placet_simulator_free(struct placet_simulator *simulator);

/**
 * The first run, before its first event.
 */
enum placet_status placet_simulator_start(const struct placet_simulator *simulator,
                                          struct placet_simulation **out,
                                          struct placet_error **error);

/**
 * Makes the next event, whose kind is `PLACET_EVENT_NONE` once the run is over.
 */
enum placet_status placet_simulation_step(struct placet_simulation *simulation,
                                          struct placet_event *out,
                                          struct placet_error **error);

/**
 * The time of the last event.
 */
enum placet_status placet_simulation_time(const struct placet_simulation *simulation,
                                          double *value,
                                          struct placet_text **exact,
                                          struct placet_error **error);

/**
 * Lends the marking.
 */
const uint64_t *placet_simulation_marking(const struct placet_simulation *simulation);

/**
 * Lends the values of the variables.
 */
const int64_t *placet_simulation_values(const struct placet_simulation *simulation);

/**
 * Whether the run is over because nothing is enabled or in progress.
 */
bool placet_simulation_is_dead(const struct placet_simulation *simulation);

/**
 * Frees the run.
 */
void placet_simulation_free(struct placet_simulation *simulation);

/**
 * The number of runs that the figures come from. Unless they are NULL, `dead` gets how many ended
 * in a dead state, and `firings` how many firings they started in all.
 */
uint64_t placet_statistics_runs(const struct placet_statistics *statistics,
                                uint64_t *dead,
                                uint64_t *firings);

/**
 * The limit that cut the runs short, if one did.
 */
enum placet_stop placet_statistics_stop(const struct placet_statistics *statistics);

/**
 * The time at which a run died or met a stop condition.
 */
enum placet_status placet_statistics_duration(const struct placet_statistics *statistics,
                                              struct placet_estimate *out,
                                              struct placet_error **error);

/**
 * One of the `PLACET_MEASURE_*`, for the thing at `index`, but none of edges or dead states. The
 * goal is the condition of `placet_simulator_set_until`.
 */
enum placet_status placet_statistics_measure(const struct placet_statistics *statistics,
                                             uint32_t measure,
                                             size_t index,
                                             struct placet_estimate *out,
                                             struct placet_error **error);

/**
 * The most tokens that a place whose distribution was asked for was seen to hold.
 */
enum placet_status placet_statistics_most_tokens(const struct placet_statistics *statistics,
                                                 size_t place,
                                                 uint64_t *out,
                                                 struct placet_error **error);

/**
 * The probability that such a place holds exactly `tokens`.
 */
enum placet_status placet_statistics_token_probability(const struct placet_statistics *statistics,
                                                       size_t place,
                                                       uint64_t tokens,
                                                       struct placet_estimate *out,
                                                       struct placet_error **error);

/**
 * Frees the statistics.
 */
void placet_statistics_free(struct placet_statistics *statistics);

/**
 * Checks every condition of soundness. Runs start from one token in the source place.
 */
enum placet_status placet_soundness_check(const struct placet_net *net,
                                          const struct placet_budget *budget,
                                          struct placet_soundness **out,
                                          struct placet_error **error);

/**
 * True if all conditions hold, and false if any fails.
 */
enum placet_verdict placet_soundness_verdict(const struct placet_soundness *soundness);

/**
 * Lends the answer for one of the `PLACET_CONDITION_*`, with a witness if a run shows it failing.
 * NULL for any other number.
 */
const struct placet_answer *placet_soundness_answer(const struct placet_soundness *soundness,
                                                    uint32_t condition);

/**
 * Lends, with one count for each place, the tokens that the witness for one of the
 * `PLACET_CONDITION_*` leaves in the net, apart from one in the sink. NULL if it has no witness.
 */
const uint64_t *placet_soundness_stuck_tokens(const struct placet_soundness *soundness,
                                              uint32_t condition);

/**
 * Lends the reason why the net is not a workflow net, which is empty if it is one.
 */
struct placet_str placet_soundness_shape_fault(const struct placet_soundness *soundness);

/**
 * The number of transitions that are known never to fire.
 */
size_t placet_soundness_dead_count(const struct placet_soundness *soundness);

/**
 * Lends the transitions that are known never to fire.
 */
const size_t *placet_soundness_dead(const struct placet_soundness *soundness);

/**
 * Frees the result.
 */
void placet_soundness_free(struct placet_soundness *soundness);

/**
 * Looks for a run that shows `labels`, with silent firings in between. A visible transition stands
 * for its label, or for its name if it has none. With `to_final_marking` the run must end in a
 * final marking or, if the net has none, with one token in its only sink place.
 */
enum placet_status placet_replay_labels(const struct placet_net *net,
                                        const struct placet_str *labels,
                                        size_t count,
                                        bool to_final_marking,
                                        const struct placet_budget *budget,
                                        struct placet_replay **out,
                                        struct placet_error **error);

/**
 * Whether some run shows exactly the labels, and ends where it should.
 */
enum placet_verdict placet_replay_verdict(const struct placet_replay *replay);

/**
 * Lends the reason why the verdict is unknown, which is empty if it is known.
 */
struct placet_str placet_replay_reason(const struct placet_replay *replay);

/**
 * The most labels, from the first, that a run was found to show.
 */
size_t placet_replay_matched(const struct placet_replay *replay);

/**
 * Lends a run that shows the matched labels, with its silent firings.
 */
const struct placet_trace *placet_replay_trace(const struct placet_replay *replay);

/**
 * Frees the result.
 */
void placet_replay_free(struct placet_replay *replay);

/**
 * Each condition with its verdict, as `placet soundness` prints it.
 */
enum placet_status placet_report_of_soundness(const struct placet_soundness *soundness,
                                              struct placet_report **out,
                                              struct placet_error **error);

/**
 * The verdict with its run, as `placet replay` prints it.
 */
enum placet_status placet_report_of_replay(const struct placet_replay *replay,
                                           struct placet_report **out,
                                           struct placet_error **error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PLACET_H */
