//! Random symmetric nets, each with an interpreter that tries every binding and never unfolds.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::xml::{Pnml, all, apply, constant, enumeration, number, range, sort, variable};

type Shift = fn(i64) -> i64;
type Comparison = fn(&i64, &i64) -> bool;
type Join = fn(bool, bool) -> bool;

/// The sorts: a cycle of 3, the range 5..8 split in two halves, and the truth values.
const SORTS: [(&str, &[&str]); 3] = [
    ("C", &["c0", "c1", "c2"]),
    ("R", &["5", "6", "7", "8"]),
    ("B", &["false", "true"]),
];
/// Each variable with its sort.
const VARIABLES: [(&str, usize); 6] = [("a", 0), ("b", 0), ("c", 0), ("i", 1), ("j", 1), ("k", 2)];

type Binding = [usize; VARIABLES.len()];
type Multiset = BTreeMap<Vec<usize>, u64>;
pub(crate) type Marking = Vec<Multiset>;

/// A term as PNML, with its meaning.
struct Term<T>(String, Rc<dyn Fn(&Binding) -> T>);

fn term<T>(text: String, meaning: impl Fn(&Binding) -> T + 'static) -> Term<T> {
    Term(text, Rc::new(meaning))
}

fn minus(mut whole: Multiset, taken: &Multiset) -> Multiset {
    whole.retain(|colour, count| {
        *count = count.saturating_sub(taken.get(colour).copied().unwrap_or(0));
        *count > 0
    });
    whole
}

fn plus(mut sum: Multiset, more: Multiset) -> Multiset {
    for (colour, count) in more.into_iter().filter(|&(_, count)| count > 0) {
        *sum.entry(colour).or_default() += count;
    }
    sum
}

struct Generator {
    random: Rng,
    has_variables: bool,
    /// One in this many choices is of something other than a plain variable.
    rarity: u8,
}

impl Generator {
    fn rarely(&mut self) -> bool {
        self.random.u8(..self.rarity) == 0
    }

    fn colour(&mut self, of: usize) -> Term<usize> {
        let size = SORTS[of].1.len();
        if of == 0 && self.rarely() && self.random.bool() {
            let (Term(text, inner), (name, steps)) = (
                self.colour(of),
                [("successor", 1), ("predecessor", 2)][self.random.usize(..2)],
            );
            return term(apply(name, &[&text]), move |binding| {
                (inner(binding) + steps) % size
            });
        }
        if of == 2 && self.rarely() && self.random.bool() {
            let Term(text, holds) = self.condition(0);
            return term(text, move |binding| holds(binding).into());
        }
        if self.has_variables && !self.rarely() {
            let slots: Vec<_> = (0..VARIABLES.len())
                .filter(|&slot| VARIABLES[slot].1 == of)
                .collect();
            let slot = self.random.choice(slots).unwrap();
            return term(variable(VARIABLES[slot].0), move |binding| binding[slot]);
        }
        let position = self.random.usize(..size);
        let name = SORTS[of].1[position];
        let text = match of {
            0 => constant(name),
            1 => format!(
                r#"<finiteintrangeconstant value="{name}">{}</finiteintrangeconstant>"#,
                range(5, 8)
            ),
            _ => format!(r#"<booleanconstant value="{name}"/>"#),
        };
        term(text, move |_| position)
    }

    fn integer(&mut self) -> Term<i64> {
        match self.random.u8(..6) {
            0 => {
                let Term(text, bag) = self.multiset(&[0], 1);
                term(apply("cardinality", &[&text]), move |binding| {
                    bag(binding).values().sum::<u64>() as i64
                })
            }
            1 => {
                let (Term(text, bag), Term(other, colour)) =
                    (self.multiset(&[0], 1), self.colour(0));
                let count = move |binding: &Binding| {
                    bag(binding)
                        .get(&vec![colour(binding)])
                        .map_or(0, |&count| count as i64)
                };
                term(apply("cardinalityof", &[&text, &other]), count)
            }
            2 => {
                let operations: [(&str, Shift); 4] = [
                    ("addition", |n| n + 2),
                    ("mult", |n| n * 2),
                    ("div", |n| n / 2),
                    ("mod", |n| n % 2),
                ];
                let (Term(text, inner), (name, operation)) =
                    (self.integer(), operations[self.random.usize(..4)]);
                term(apply(name, &[&text, &number(2)]), move |binding| {
                    operation(inner(binding))
                })
            }
            3 => {
                let value = self.random.i64(..10).rem_euclid(10);
                term(number(value), move |_| value)
            }
            _ => {
                let Term(text, position) = self.colour(1);
                term(text, move |binding| position(binding) as i64 + 5)
            }
        }
    }

    fn condition(&mut self, depth: u8) -> Term<bool> {
        let orders: [([&str; 2], Comparison); 6] = [
            (["equality"; 2], i64::eq),
            (["inequality"; 2], i64::ne),
            (["lessthan", "lt"], i64::lt),
            (["lessthanorequal", "leq"], i64::le),
            (["greaterthan", "gt"], i64::gt),
            (["greaterthanorequal", "geq"], i64::ge),
        ];
        let (names, order) = orders[self.random.usize(..6)];
        match self.random.u8(..if depth == 0 { 7 } else { 13 }) {
            0..=4 => {
                let of = self.random.usize(..2);
                let (Term(left, a), Term(right, b)) = (self.colour(of), self.colour(of));
                term(apply(names[0], &[&left, &right]), move |binding| {
                    order(&(a(binding) as i64), &(b(binding) as i64))
                })
            }
            5 => {
                let Term(text, position) = self.colour(1);
                let part = apply(r#"partitionelementof refpartition="halves""#, &[&text]);
                term(apply("ltp", &[&part, &constant("high")]), move |binding| {
                    position(binding) < 2
                })
            }
            6 => {
                let (Term(left, a), Term(right, b)) = (self.integer(), self.integer());
                term(apply(names[1], &[&left, &right]), move |binding| {
                    order(&a(binding), &b(binding))
                })
            }
            7 => {
                let (Term(left, a), Term(right, b)) =
                    (self.multiset(&[0], 1), self.multiset(&[0], 1));
                match self.random.bool() {
                    true => term(apply("contains", &[&left, &right]), move |binding| {
                        minus(b(binding), &a(binding)).is_empty()
                    }),
                    false => term(apply("equality", &[&left, &right]), move |binding| {
                        a(binding) == b(binding)
                    }),
                }
            }
            8 => {
                let Term(text, inner) = self.condition(depth - 1);
                term(apply("not", &[&text]), move |binding| !inner(binding))
            }
            9 => {
                let Term(text, position) = self.colour(2);
                term(text, move |binding| position(binding) == 1)
            }
            _ => {
                let joins: [(&str, Join); 3] = [
                    ("and", |a, b| a && b),
                    ("or", |a, b| a || b),
                    ("imply", |a, b| !a || b),
                ];
                let (name, join) = joins[self.random.usize(..3)];
                let (Term(left, a), Term(right, b)) =
                    (self.condition(depth - 1), self.condition(depth - 1));
                term(apply(name, &[&left, &right]), move |binding| {
                    join(a(binding), b(binding))
                })
            }
        }
    }

    fn multiset(&mut self, of: &[usize], depth: u8) -> Term<Multiset> {
        let choice = if depth > 0 && (self.rarely() || !self.has_variables) {
            self.random.u8(..8)
        } else {
            8
        };
        match (choice, of) {
            (0..=3, _) => {
                let (Term(left, a), Term(right, b)) =
                    (self.multiset(of, depth - 1), self.multiset(of, depth - 1));
                match choice {
                    0 => term(apply("subtract", &[&left, &right]), move |binding| {
                        minus(a(binding), &b(binding))
                    }),
                    _ => term(apply("add", &[&left, &right]), move |binding| {
                        plus(a(binding), b(binding))
                    }),
                }
            }
            (4, _) => {
                let (Term(text, bag), Term(count, times)) = match self.random.bool() {
                    true => (self.multiset(of, depth - 1), term(number(2), |_| 2)),
                    false => (self.multiset(of, 0), self.integer()),
                };
                let name = ["numberof", "scalarproduct"][self.random.usize(..2)];
                term(
                    apply(name, &[&apply("mod", &[&count, &number(3)]), &text]),
                    move |binding| {
                        let scaled = bag(binding)
                            .into_iter()
                            .map(|(colour, count)| (colour, count * (times(binding) % 3) as u64));
                        plus(Multiset::new(), scaled.collect())
                    },
                )
            }
            (5..=7, &[only]) => term(all(SORTS[only].0), move |_| {
                (0..SORTS[only].1.len())
                    .map(|position| (vec![position], 1))
                    .collect()
            }),
            (_, []) => term("<dotconstant/>".to_owned(), |_| [(Vec::new(), 1)].into()),
            (_, &[only]) => {
                let Term(text, colour) = self.colour(only);
                term(text, move |binding| [(vec![colour(binding)], 1)].into())
            }
            _ => {
                let (Term(left, a), Term(right, b)) = (
                    self.multiset(&of[..1], depth.min(1)),
                    self.multiset(&of[1..], depth.min(1)),
                );
                term(apply("tuple", &[&left, &right]), move |binding| {
                    let (mut product, backs) = (Multiset::new(), b(binding));
                    for (front, count) in a(binding) {
                        product.extend(
                            backs
                                .iter()
                                .map(|(back, more)| ([&front[..], back].concat(), count * more)),
                        );
                    }
                    product
                })
            }
        }
    }
}

struct Transition {
    guard: Term<bool>,
    /// The inputs, the outputs and the inhibitors, each with its place.
    arcs: [Vec<(usize, Term<Multiset>)>; 3],
    /// Every binding of the variables that it mentions, with the name of that.
    bindings: Vec<(String, Binding)>,
}

pub(crate) struct RandomNet {
    pub(crate) pnml: Pnml,
    pub(crate) initial: Marking,
    sorts: Vec<Vec<usize>>,
    transitions: Vec<Transition>,
}

fn with_suffix(name: String, parts: &[String]) -> String {
    if parts.is_empty() {
        name
    } else {
        format!("{name}[{}]", parts.join(","))
    }
}

fn bindings_of(name: &str, text: &str) -> Vec<(String, Binding)> {
    let mut bindings = vec![(Vec::new(), Binding::default())];
    for (slot, &(id, of)) in VARIABLES
        .iter()
        .enumerate()
        .filter(|(_, (id, _))| text.contains(&variable(id)))
    {
        let extended = bindings.iter().flat_map(|(parts, binding)| {
            SORTS[of]
                .1
                .iter()
                .enumerate()
                .map(move |(position, colour)| {
                    let mut binding = *binding;
                    binding[slot] = position;
                    (
                        [parts.clone(), vec![format!("{id}={colour}")]].concat(),
                        binding,
                    )
                })
        });
        bindings = extended.collect();
    }
    bindings
        .into_iter()
        .map(|(parts, binding)| (with_suffix(name.to_owned(), &parts), binding))
        .collect()
}

impl RandomNet {
    pub(crate) fn new(seed: u64) -> Self {
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            has_variables: false,
            rarity: [3, 5, 12][(seed % 3) as usize],
        };
        let half = |id: &str, from| {
            format!(
                r#"<partitionelement id="{id}" name="{id}">{}{}</partitionelement>"#,
                number(from),
                number(from + 1)
            )
        };
        let mut pnml = Pnml::default().declare(
            "partition",
            "halves",
            &[sort("R"), half("low", 5), half("high", 7)].concat(),
        );
        for (id, of) in VARIABLES {
            pnml = pnml.declare("variabledecl", id, &sort(SORTS[of].0));
        }
        pnml = pnml.declare(
            "namedsort",
            "C",
            &enumeration("cyclicenumeration", SORTS[0].1),
        );
        pnml = pnml
            .declare("namedsort", "R", &range(5, 8))
            .declare("namedsort", "B", "<bool/>");
        let (mut sorts, mut initial, mut transitions) = (Vec::new(), Vec::new(), Vec::new());
        for place in 0..generator.random.usize(2..5) {
            let choices: [&[usize]; 9] =
                [&[], &[0], &[0], &[0], &[1], &[1], &[0, 0], &[0, 1], &[2, 0]];
            let of = choices[generator.random.usize(..choices.len())];
            let Term(text, marking) = generator.multiset(of, 2);
            let columns: String = of.iter().map(|&column| sort(SORTS[column].0)).collect();
            let is_marked = place == 0 || generator.random.bool();
            pnml = pnml.place(
                &format!("p{place}"),
                &format!("<productsort>{columns}</productsort>"),
                if is_marked { &text } else { "" },
            );
            initial.push(if is_marked {
                marking(&Binding::default())
            } else {
                Multiset::new()
            });
            sorts.push(of.to_vec());
        }
        generator.has_variables = true;
        for number in 0..generator.random.usize(1..5) {
            let name = format!("t{number}");
            let guard = if generator.rarely() || generator.rarely() {
                generator.condition(2)
            } else {
                term(String::new(), |_| true)
            };
            let (mut arcs, mut text) = ([(); 3].map(|()| Vec::new()), guard.0.clone());
            pnml = pnml.transition(&name, &guard.0);
            let inputs = generator.random.usize(1..3);
            let counts = [
                inputs,
                generator
                    .random
                    .usize(..=inputs)
                    .max(generator.random.usize(..2)),
                usize::from(generator.rarely() && generator.random.bool()),
            ];
            for kind in (0..3).flat_map(|kind| std::iter::repeat_n(kind, counts[kind])) {
                let place = generator.random.usize(..sorts.len());
                let (bag, id) = (generator.multiset(&sorts[place], 2), format!("p{place}"));
                pnml = match kind {
                    0 => pnml.arc(&id, &name, &bag.0),
                    1 => pnml.arc(&name, &id, &bag.0),
                    _ => pnml.arc_with(&id, &name, &bag.0, r#"<type value="inhibitor"/>"#),
                };
                text += &bag.0;
                arcs[kind].push((place, bag));
            }
            let mut bindings = bindings_of(&name, &text);
            bindings.retain(|(_, binding)| guard.1(binding));
            transitions.push(Transition {
                guard,
                arcs,
                bindings,
            });
        }
        Self {
            pnml,
            initial,
            sorts,
            transitions,
        }
    }

    /// The places and the transitions of the whole unfolding.
    pub(crate) fn size(&self) -> (u64, u64) {
        let colours = self.sorts.iter().map(|of| {
            of.iter()
                .map(|&column| SORTS[column].1.len() as u64)
                .product::<u64>()
        });
        (
            colours.sum(),
            self.transitions
                .iter()
                .map(|transition| transition.bindings.len() as u64)
                .sum(),
        )
    }

    /// The marked colours by their names.
    pub(crate) fn named(&self, marking: &Marking) -> BTreeMap<String, u64> {
        let tokens = marking.iter().enumerate().flat_map(|(place, tokens)| {
            tokens.iter().map(move |(colour, &count)| {
                let parts = self.sorts[place]
                    .iter()
                    .zip(colour)
                    .map(|(&of, &position)| SORTS[of].1[position].to_owned());
                (
                    with_suffix(format!("p{place}"), &parts.collect::<Vec<_>>()),
                    count,
                )
            })
        });
        tokens.collect()
    }

    /// Each enabled binding by its name, with the marking that it leads to.
    pub(crate) fn successors(&self, marking: &Marking) -> Vec<(&str, Marking)> {
        let fire = |Transition {
                        guard,
                        arcs: [inputs, outputs, inhibitors],
                        ..
                    }: &Transition,
                    binding: &Binding| {
            let mut next = marking.clone();
            for (place, Term(_, bag)) in inputs {
                let needed = bag(binding);
                minus(needed.clone(), &next[*place])
                    .is_empty()
                    .then_some(())?;
                next[*place] = minus(std::mem::take(&mut next[*place]), &needed);
            }
            for (place, Term(_, bag)) in outputs {
                next[*place] = plus(std::mem::take(&mut next[*place]), bag(binding));
            }
            let inhibits = |(place, Term(_, bag)): &(usize, Term<Multiset>)| {
                bag(binding).iter().any(|(colour, limit)| {
                    marking[*place]
                        .get(colour)
                        .is_some_and(|held| held >= limit)
                })
            };
            (guard.1(binding) && !inhibitors.iter().any(inhibits)).then_some(next)
        };
        let steps = self.transitions.iter().flat_map(|transition| {
            transition
                .bindings
                .iter()
                .filter_map(move |(name, binding)| {
                    Some((name.as_str(), fire(transition, binding)?))
                })
        });
        steps.collect()
    }
}
