//! Random programs against a direct interpreter, which has real call stacks and counts reentries.

use std::collections::HashSet;

use placet::backward::{CounterMachine, Minimality, Safety, Verifier};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::seeded;

/// Two shared Booleans, and the one local of a thread or parameter of the procedure.
const NAMES: [&str; 3] = ["x", "y", "own"];
const MAX_THREADS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Expression {
    Choice,
    Constant(bool),
    Is(usize, bool),
    Differ(usize, usize),
    Either(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Statement {
    Assign(usize, Expression),
    Assert(Expression),
    Assume(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    Synchronized(usize, Vec<Statement>),
    Wait(usize),
    Notify(usize, bool),
    Call(Expression),
    Start,
    Critical,
    /// Adds to the shared integer, which is from 0 to 2.
    Count(i8),
    /// Waits until that has this value.
    Await(i8),
    /// Holds none of the statements that involve another thread, and no assertion.
    Atomic(Vec<Statement>),
}

impl Expression {
    fn text(&self) -> String {
        match *self {
            Self::Choice => "*".into(),
            Self::Constant(value) => value.to_string(),
            Self::Is(name, value) => format!("{}{}", if value { "" } else { "!" }, NAMES[name]),
            Self::Differ(left, right) => format!("{} != {}", NAMES[left], NAMES[right]),
            Self::Either(left, right) => format!("!{} || {} && true", NAMES[left], NAMES[right]),
        }
    }

    fn values(&self, of: [bool; 3]) -> Vec<bool> {
        match *self {
            Self::Choice => vec![false, true],
            Self::Constant(value) => vec![value],
            Self::Is(name, value) => vec![of[name] == value],
            Self::Differ(left, right) => vec![of[left] != of[right]],
            Self::Either(left, right) => vec![!of[left] || of[right]],
        }
    }
}

fn text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Assign(name, value) => format!("{} = {};", NAMES[*name], value.text()),
        Statement::Assert(holds) => format!("assert({});", holds.text()),
        Statement::Assume(holds) => format!("assume({});", holds.text()),
        Statement::If(test, yes, no) => {
            format!("if ({}) {} else {}", test.text(), text(yes), text(no))
        }
        Statement::While(test, body) => format!("while ({}) {}", test.text(), text(body)),
        Statement::Synchronized(lock, body) => format!("synchronized (m{lock}) {}", text(body)),
        Statement::Wait(lock) => format!("wait(m{lock});"),
        Statement::Notify(lock, all) => {
            format!("notify{}(m{lock});", if *all { "All" } else { "" })
        }
        Statement::Call(argument) => format!("helper({});", argument.text()),
        Statement::Start => "start B;".into(),
        Statement::Critical => "critical: skip;".into(),
        Statement::Count(change) => format!("n += {change};"),
        Statement::Await(value) => format!("assume(2 * n - {value} == {value});"),
        Statement::Atomic(body) => format!("atomic {}", text(body)),
    };
    format!(
        "{{\n{}\n}}",
        block.iter().map(line).collect::<Vec<_>>().join("\n")
    )
}

fn blocks(may_call: bool) -> impl Strategy<Value = Vec<Statement>> {
    let expression = || {
        prop_oneof![
            1 => Just(Expression::Choice),
            2 => any::<bool>().prop_map(Expression::Constant),
            4 => (0..3_usize, any::<bool>()).prop_map(|(name, value)| Expression::Is(name, value)),
            1 => (0..3_usize, 0..3_usize).prop_map(|(left, right)| Expression::Differ(left, right)),
            1 => (0..3_usize, 0..3_usize).prop_map(|(left, right)| Expression::Either(left, right)),
        ]
    };
    let locked = |lock, statement| Statement::Synchronized(lock, vec![statement]);
    let lock = || prop::sample::select(&[0, 0, 0, 1][..]);
    let assign =
        move || (0..3_usize, expression()).prop_map(|(name, value)| Statement::Assign(name, value));
    let count = || prop::sample::select(&[1, 1, -1][..]).prop_map(Statement::Count);
    let solitary = prop_oneof![
        3 => assign(),
        2 => count(),
        1 => expression().prop_map(Statement::Assume),
        2 => (0..3_i8).prop_map(Statement::Await),
        1 => (expression(), assign(), count()).prop_map(|(test, yes, no)| Statement::If(test, vec![yes], vec![no])),
        1 => (expression(), assign()).prop_map(|(test, body)| Statement::While(test, vec![body])),
    ];
    let leaf = prop_oneof![
        3 => prop::collection::vec(solitary, 1..4).prop_map(Statement::Atomic),
        1 => count(),
        6 => assign(),
        1 => (0..2_usize, 0..3_usize).prop_map(|(left, right)| Statement::Assert(Expression::Either(left, right))),
        1 => expression().prop_map(Statement::Assume),
        3 => lock().prop_map(move |lock| locked(lock, Statement::Wait(lock))),
        3 => (lock(), any::<bool>()).prop_map(move |(lock, all)| locked(lock, Statement::Notify(lock, all))),
        2 => expression().prop_map(move |operand| if may_call { Statement::Call(operand) } else { Statement::Assume(operand) }),
        1 => Just(Statement::Start),
        3 => Just(Statement::Critical),
    ];
    let statement = leaf.prop_recursive(2, 6, 2, move |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..3);
        prop_oneof![
            (expression(), block(), block())
                .prop_map(|(test, yes, no)| Statement::If(test, yes, no)),
            (expression(), block()).prop_map(|(test, body)| Statement::While(test, body)),
            (lock(), block()).prop_map(|(lock, body)| Statement::Synchronized(lock, body)),
        ]
    });
    prop::collection::vec(statement, 1..4)
}

/// What a thread has yet to do. The last entry comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Task {
    /// A statement, by its position in [`Interpreter::statements`].
    Run(usize),
    Leave(usize),
    Sleep(usize),
    /// The lock, and how often it had been entered.
    Reenter(usize, u8),
    /// The caller's local.
    Return(bool),
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Thread {
    tasks: Vec<Task>,
    own: bool,
    entries: [u8; 2],
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct World {
    shared: [bool; 2],
    count: i8,
    threads: Vec<Thread>,
}

#[derive(Default)]
struct Interpreter<'a> {
    /// Each statement with the tasks of its inner blocks.
    statements: Vec<(&'a Statement, [Vec<Task>; 2])>,
    /// The tasks of thread A, thread B and the procedure.
    bodies: Vec<Vec<Task>>,
}

impl<'a> Interpreter<'a> {
    fn tasks(&mut self, block: &'a [Statement]) -> Vec<Task> {
        let task = |statement: &'a Statement| {
            let inner = match statement {
                Statement::If(_, yes, no) => [self.tasks(no), self.tasks(yes)],
                Statement::While(_, body)
                | Statement::Synchronized(_, body)
                | Statement::Atomic(body) => [Vec::new(), self.tasks(body)],
                _ => Default::default(),
            };
            self.statements.push((statement, inner));
            Task::Run(self.statements.len() - 1)
        };
        block.iter().rev().map(task).collect()
    }

    fn thread(&self, kind: usize) -> Thread {
        Thread {
            tasks: self.bodies[kind].clone(),
            ..Thread::default()
        }
    }

    /// The worlds after a step of one thread, or `None` if it fails an assertion.
    fn step(&self, mut world: World, me: usize) -> Option<Vec<World>> {
        let is_free = |world: &World, lock: usize| {
            (0..world.threads.len())
                .all(|other| other == me || world.threads[other].entries[lock] == 0)
        };
        match world.threads[me].tasks.pop() {
            Some(Task::Leave(lock)) => world.threads[me].entries[lock] -= 1,
            Some(Task::Reenter(lock, entries)) if is_free(&world, lock) => {
                world.threads[me].entries[lock] = entries
            }
            Some(Task::Return(own)) => world.threads[me].own = own,
            Some(Task::Run(at)) => match self.statements[at].0 {
                Statement::Synchronized(lock, _) if !is_free(&world, *lock) => {
                    return Some(Vec::new());
                }
                _ => return self.run(world, me, at),
            },
            _ => return Some(Vec::new()),
        }
        Some(vec![world])
    }

    fn run(&self, world: World, me: usize, at: usize) -> Option<Vec<World>> {
        let (statement, ref inner) = self.statements[at];
        let values = [world.shared[0], world.shared[1], world.threads[me].own];
        let changed = |change: &dyn Fn(&mut World)| {
            let mut next = world.clone();
            change(&mut next);
            next
        };
        let each = |operand: &Expression, change: &dyn Fn(&mut World, bool)| {
            operand
                .values(values)
                .into_iter()
                .map(|value| changed(&|next| change(next, value)))
                .collect()
        };
        Some(match statement {
            Statement::Assign(2, value) => each(value, &|next, value| next.threads[me].own = value),
            Statement::Assign(name, value) => {
                each(value, &|next, value| next.shared[*name] = value)
            }
            Statement::Assert(holds) if holds.values(values).contains(&false) => return None,
            Statement::Assume(holds) if !holds.values(values).contains(&true) => Vec::new(),
            Statement::Assert(_) | Statement::Assume(_) | Statement::Critical => vec![world],
            Statement::If(test, ..) => each(test, &|next, value| {
                next.threads[me].tasks.extend(&inner[usize::from(value)])
            }),
            Statement::While(test, _) => each(test, &|next, value| {
                next.threads[me]
                    .tasks
                    .extend([Task::Run(at)].iter().chain(&inner[1]).filter(|_| value));
            }),
            &Statement::Synchronized(lock, _) => vec![changed(&|next| {
                next.threads[me].entries[lock] += 1;
                next.threads[me]
                    .tasks
                    .extend([Task::Leave(lock)].iter().chain(&inner[1]));
            })],
            &Statement::Wait(lock) => vec![changed(&|next| {
                let entries = std::mem::take(&mut next.threads[me].entries[lock]);
                next.threads[me]
                    .tasks
                    .extend([Task::Reenter(lock, entries), Task::Sleep(lock)]);
            })],
            &Statement::Notify(lock, all) => {
                let sleeps =
                    |&other: &usize| world.threads[other].tasks.last() == Some(&Task::Sleep(lock));
                let waiters: Vec<usize> = (0..world.threads.len()).filter(sleeps).collect();
                let wake = |woken: &[usize]| {
                    changed(&|next| {
                        woken
                            .iter()
                            .for_each(|&woken| _ = next.threads[woken].tasks.pop())
                    })
                };
                if all || waiters.is_empty() {
                    vec![wake(&waiters)]
                } else {
                    waiters.chunks(1).map(wake).collect()
                }
            }
            Statement::Call(argument) => each(argument, &|next, value| {
                let own = std::mem::replace(&mut next.threads[me].own, value);
                next.threads[me]
                    .tasks
                    .extend([Task::Return(own)].iter().chain(&self.bodies[2]));
            }),
            Statement::Count(change) if !(0..=2).contains(&(world.count + change)) => return None,
            Statement::Count(change) => vec![changed(&|next| next.count += change)],
            Statement::Await(value) => {
                Vec::from_iter((world.count == *value).then(|| world.clone()))
            }
            Statement::Atomic(_) => {
                let (rest, mut seen, mut ended) =
                    (world.threads[me].tasks.len(), HashSet::new(), Vec::new());
                let mut open = vec![changed(&|next| next.threads[me].tasks.extend(&inner[1]))];
                while let Some(world) = open.pop() {
                    if world.threads[me].tasks.len() == rest {
                        ended.push(world);
                    } else if seen.insert(world.clone()) {
                        open.extend(self.step(world, me)?);
                    }
                }
                ended
            }
            Statement::Start => vec![changed(&|next| next.threads.push(self.thread(1)))],
        })
    }

    /// Whether a violation is reachable from so many copies of A and one B, with at most so many
    /// threads in all, unless that takes long.
    fn violates(&self, copies: usize, most: usize, deadlock: bool) -> Option<bool> {
        let threads = (0..=copies)
            .map(|copy| self.thread(usize::from(copy == copies)))
            .collect();
        let (mut open, mut seen) = (
            vec![World {
                threads,
                ..World::default()
            }],
            HashSet::new(),
        );
        let is_critical = |thread: &&Thread| matches!(thread.tasks.last(), Some(&Task::Run(at)) if self.statements[at].0 == &Statement::Critical);
        while let Some(mut world) = open.pop() {
            world.threads.sort();
            if world.threads.len() > most {
                continue;
            } else if world.threads.iter().filter(is_critical).count() >= 2 {
                return Some(true);
            } else if seen.len() > 20_000 {
                return None;
            } else if seen.insert(world.clone()) {
                let before = open.len();
                for me in 0..world.threads.len() {
                    let Some(next) = self.step(world.clone(), me) else {
                        return Some(true);
                    };
                    open.extend(next);
                }
                if deadlock
                    && open.len() == before
                    && world.threads.iter().any(|it| !it.tasks.is_empty())
                {
                    return Some(true);
                }
            }
        }
        Some(false)
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn verdicts_agree_with_a_direct_interpreter(bodies in (blocks(true), blocks(true), blocks(false)), deadlock: bool) {
        let [a, b, helper] = [&bodies.0, &bodies.1, &bodies.2];
        let source = format!(
            "bool x, y; int[0..2] n; lock m0, m1;\nvoid helper(bool own) {}\nthread A[*] {{ bool own; {} }}\nthread B {{ bool own; {} }}
             void unused() {{ critical: skip; }} never critical >= 2;",
            text(helper), text(a), text(b)
        );
        let mut interpreter = Interpreter::default();
        interpreter.bodies = [a, b, helper].map(|body| interpreter.tasks(body)).into();
        let mut machine = CounterMachine::from_program(&source, &Budget::new()).unwrap();
        if deadlock {
            machine = machine.with_deadlock(&Budget::new()).unwrap();
        }
        let outcome = Verifier::new(&machine).check(&Budget::new().state_limit(20_000));
        let is_safe_up_to = |most: usize| (0..most).all(|copies| interpreter.violates(copies, most, deadlock) != Some(true));
        match outcome.verdict() {
            Safety::Safe => prop_assert!(is_safe_up_to(MAX_THREADS), "{}", source),
            Safety::Unsafe => {
                let schedule = outcome.witness().unwrap().schedule().unwrap();
                let threads = schedule.threads().len();
                prop_assert_eq!(outcome.minimality(), Some(Minimality::ThreadsAndSteps), "{}", source);
                prop_assert!(is_safe_up_to(MAX_THREADS.min(threads - 1)), "{}", source);
                if threads <= MAX_THREADS {
                    prop_assert_ne!(interpreter.violates(schedule.initial_threads() - 1, threads, deadlock), Some(false), "{}", source);
                }
            }
            Safety::Unknown(reason) => prop_assert!(false, "{reason}: {source}"),
        }
    }
}
