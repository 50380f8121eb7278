//! `placet check`: decides properties of a net.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use placet::Result;
use placet::check::Engine;
use placet::formats::PropertyReader;
use placet::logic::{Answer, Ltl, Property};
use placet::net::{Aspect, ColourUnfolder, Net};
use placet::report::Report;
use placet::run::Budget;

use crate::explorer::ExplorerArgs;
use crate::fairness::{FairnessArgs, is_ltl};
use crate::input::{NetInput, all_named, split_outside_brackets};
use crate::limits::Run;
use crate::output::{Status, check_writable};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Use this engine only, on the net as it is. Several, with commas, take turns on reduced nets
    #[arg(long, value_parser = engine_names(), value_delimiter = ',')]
    engine: Vec<Engine>,
    /// Also show each witness as a table of steps, with what each changes
    #[arg(long)]
    steps: bool,
    /// Write the evidence for each verdict to this file, for `placet certify`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["encoding", "search", "assume_bounded"])]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    fairness: FairnessArgs,
    #[command(flatten)]
    explorer: ExplorerArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: crate::cluster::ClusterArgs,
    #[command(flatten, next_help_heading = "Unfolding")]
    unfolding: super::unfold::Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Properties")]
#[group(required = true, multiple = true)]
struct Questions {
    /// Can a marking that enables nothing be reached?
    #[arg(long)]
    deadlock: bool,
    /// Does this hold in the initial marking? For example 'EF (p >= 2 && !q)', 'AG p + q <= 1' or 'G F p'
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    formula: Vec<String>,
    /// Does every fair run satisfy this? For example 'G (request -> F answer)'
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    ltl: Vec<String>,
    /// Every property in a Model Checking Contest XML file
    #[arg(long, value_name = "FILE")]
    properties: Vec<PathBuf>,
    /// What is the most tokens that these places hold together?
    #[arg(long, value_name = "PLACE,...")]
    bound: Vec<String>,
    /// Can every transition fire again, from every reachable marking?
    #[arg(long)]
    live: bool,
    /// Can every transition fire at least once?
    #[arg(long)]
    quasi_live: bool,
    /// Does no place ever hold more than one token?
    #[arg(long)]
    one_safe: bool,
    /// Is there a place whose tokens never change?
    #[arg(long)]
    stable_place: bool,
    /// Can the initial marking always be reached again?
    #[arg(long)]
    reversible: bool,
}

fn engine_names() -> impl TypedValueParser<Value = Engine> {
    let names =
        Engine::all().map(|engine| PossibleValue::new(engine.name()).help(engine.summary()));
    PossibleValuesParser::new(names).try_map(|name| Engine::named(&name).ok_or("no such engine"))
}

impl Questions {
    /// A folded net needs a node for each single colour or binding that is asked about.
    fn naming(&self, net: Net) -> Result<Net> {
        if net.coloured().is_none() {
            return Ok(net);
        }
        // A file that cannot be read as it is gets its error from the property reader.
        let files = self
            .properties
            .iter()
            .filter(|path| path.is_file())
            .flat_map(std::fs::read_to_string);
        let texts = [&self.formula, &self.ltl, &self.bound]
            .into_iter()
            .flatten()
            .cloned()
            .chain(files);
        net.naming(&Vec::from_iter(texts).join("\n"))
    }

    fn properties(&self, net: &Net, run: &Run) -> Result<Vec<Property>> {
        let mut properties = Vec::from_iter(self.deadlock.then(Property::deadlock));
        for text in &self.formula {
            properties.push(Property::parse(text, net)?.named(text));
        }
        for text in &self.ltl {
            properties.push(Property::ltl(Ltl::parse(text, net)?).named(text));
        }
        for path in &self.properties {
            properties.extend(PropertyReader::new(net).read_file(path, &run.budget)?);
        }
        for list in &self.bound {
            let places = all_named(net, split_outside_brackets(list), Net::places_called)?.concat();
            properties.push(Property::bound(places).named(format!("bound({list})")));
        }
        properties.extend(self.live.then(Property::live));
        properties.extend(self.quasi_live.then(Property::quasi_live));
        properties.extend(self.one_safe.then(Property::one_safe));
        properties.extend(self.stable_place.then(Property::stable_place));
        properties.extend(self.reversible.then(Property::reversible));
        Ok(properties)
    }
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.cluster(
            &self.explorer,
            self.engine.iter().all(|engine| engine.name() == "explicit"),
            run,
        )? {
            return self.check_together(&cluster, run);
        }
        check_writable(&self.certificate)?;
        let (net, saved) = self.net.read_folded(run)?.split();
        // Only the portfolio takes a coloured net as it is.
        let net = if self.engine.is_empty()
            && self.certificate.is_none()
            && !(self.explorer.is_steered() || self.steps || self.fairness.is_given())
        {
            self.questions.naming(net)?
        } else {
            ColourUnfolder::new(&net).unfold(&run.budget.clone().state_limit(u64::MAX))?
        };
        let properties = self.questions.properties(&net, run)?;
        let net = self.fairness.applied_to(net, &properties, run)?;
        let has_ltl = properties.iter().any(is_ltl);
        let saved = saved.filter(|_| self.engine.is_empty() && !has_ltl);
        let answered = |answers: Vec<Answer>| Report::answers(&net, &properties, &answers);
        let mut report = match (&self.certificate, saved) {
            (Some(path), _) => self.certify(&net, &properties, path, run)?,
            (None, Some(graph)) => answered(graph.check(&properties, &run.budget)),
            (None, None) => answered(self.check(&net, &properties, run)),
        };
        if self.steps {
            report.add_steps(&net)?;
        }
        let status = run.report(report);
        let unheeded = net.aspects().into_iter().filter(|aspect| {
            !matches!(
                aspect,
                Aspect::Guards | Aspect::Priorities | Aspect::Colours
            )
        });
        let list = Vec::from_iter(unheeded.map(|aspect| aspect.to_string())).join(",");
        if !list.is_empty() {
            run.print_note(&format!("`--ignore {list}` checks the net without that"));
        }
        status
    }

    #[cfg(feature = "cluster")]
    fn check_together(&self, cluster: &placet::cluster::Cluster, run: &Run) -> Result<Status> {
        if self.certificate.is_some() {
            crate::output::usage_error("`--cluster` writes no certificate");
        }
        let net = self.net.read(run)?;
        let properties = self.questions.properties(&net, run)?;
        let net = self.fairness.applied_to(net, &properties, run)?;
        let answers = cluster.check(&net, &properties, &run.budget)?;
        let mut report = Report::answers(&net, &properties, &answers);
        if self.steps {
            report.add_steps(&net)?;
        }
        self.cluster.report(report, &answers, run)
    }

    fn certify(
        &self,
        net: &Net,
        properties: &[Property],
        path: &Path,
        run: &Run,
    ) -> Result<Report> {
        let mut checker = self.explorer.checker(net);
        if !self.engine.is_empty() {
            checker = checker.engines(self.engine.iter().copied());
        }
        let certified = checker.certify(properties, &run.budget)?;
        let certificate = certified.certificate();
        if certificate.claims().is_empty() {
            run.note_unwritten(path, "no verdict is certified");
        } else {
            // What was proved in time is worth keeping, even if the time is over now.
            run.carry_on(run.write(path, |out| certificate.write(out, &Budget::new())));
        }
        Ok(Report::certified(properties, &certified))
    }

    fn check(&self, net: &Net, properties: &[Property], run: &Run) -> Vec<Answer> {
        let (checker, budget) = (self.explorer.checker(net), &run.budget);
        let is_steered = self.explorer.is_steered();
        match self.engine[..] {
            [] if is_steered => self.explore(net, properties, run),
            [] => checker.check(properties, budget),
            // Two engines have flags of their own.
            [engine] => match engine.name() {
                "explicit" if !is_steered && properties.iter().any(is_ltl) => checker
                    .engines(Engine::named("ltl").into_iter().chain([engine]))
                    .check(properties, budget),
                "explicit" => self.explore(net, properties, run),
                "unfolding" => self.unfolding.unfolder(net).check(properties, budget),
                _ => engine.check(net, properties, budget),
            },
            _ => checker
                .engines(self.engine.iter().copied())
                .check(properties, budget),
        }
    }

    /// Asks the explorer, with its flags. It has no LTL, so other engines answer that afterwards.
    fn explore(&self, net: &Net, properties: &[Property], run: &Run) -> Vec<Answer> {
        let mut answers = self.explorer.explorer(net).check(properties, &run.budget);
        let ltl = Vec::from_iter(properties.iter().filter(|one| is_ltl(one)).cloned());
        if ltl.is_empty() {
            return answers;
        }
        run.print_note("--encoding, --search and --assume-bounded do not apply to LTL formulas");
        let mut checker = self.explorer.checker(net);
        if !self.engine.is_empty() {
            checker = checker.engines(Engine::named("ltl"));
        }
        let refused = (answers.iter_mut().zip(properties)).filter(|(_, one)| is_ltl(one));
        for ((answer, _), found) in refused.zip(checker.check(&ltl, &run.budget)) {
            *answer = found;
        }
        answers
    }
}
