//! Turns the steps that several tests have in common into functions.

use std::ops::Range;

use super::common::{self, Tests, Token};
use super::indented;
use super::statement::{Level, Statement};
use super::steps::Step;
use crate::seed;
use crate::words::Namesakes;

/// A function is named with this many words of its first step, and as many of its last.
const WORDS_IN_NAME: usize = 4;

/// Steps that several tests call.
#[derive(Default)]
pub struct Function {
    pub name: String,
    /// Each one's name, and the name of the slot that it fills.
    parameters: Vec<(String, &'static str)>,
    parameter_names: Namesakes,
    body: Vec<String>,
}

/// A test's step, or a call that stands for some, with any assertion that follows it.
#[derive(Clone)]
enum Part<'a> {
    Own(&'a Step),
    Call(Vec<String>),
}

/// The shared functions, and the lines of each test.
pub fn share(tests: &[Vec<Step>], level: Level) -> (Vec<Function>, Vec<Vec<String>>) {
    let mut parts: Vec<Vec<_>> =
        tests.iter().map(|it| it.iter().map(Part::Own).collect()).collect();
    let (mut functions, mut names) = (Vec::new(), Namesakes::default());
    // A fixed seed, so that the same suite always gives the same code.
    let rng = &mut seed::rng(0);
    // For each test, its best common part and what that saved when it was found.
    let mut best: Vec<_> = vec![(usize::MAX, Vec::new()); tests.len()];
    let each = parts.iter().enumerate().map(|(test, it)| tokens(test, it, level));
    let mut all = Tests::new(each.collect());
    loop {
        // Savings only ever fall, so a part that still saves as much is still its test's best.
        let common = loop {
            let top = (0..best.len()).rev().max_by_key(|&test| best[test].0);
            let Some(test) = top.filter(|&test| best[test].0 > 0) else {
                return (functions, parts.iter().map(|parts| lines(parts)).collect());
            };
            if all.saving(&best[test].1) == best[test].0 {
                break &best[test].1;
            }
            let part = common::best_part(test, &all, rng).unwrap_or_default();
            best[test] = (all.saving(&part), part);
        };
        let places = all.with(common).flat_map(|(test, found)| {
            // Each part has two tokens, of which the action is the first.
            found
                .into_iter()
                .rev()
                .map(move |range| (test, range.start.div_ceil(2)..range.end.div_ceil(2)))
        });
        let places: Vec<_> = places.collect();
        functions.push(extract(&mut parts, &places, &mut names));
        places.iter().for_each(|&(test, _)| all.replace(test, tokens(test, &parts[test], level)));
    }
}

/// Two for each part: what it does, and what it asserts.
fn tokens(test: usize, parts: &[Part], level: Level) -> Vec<Token> {
    let of_part = |(at, part): (usize, &Part)| {
        let unique =
            |passive| Token { signature: seed::derive(test as u64, "call", at as u64), passive };
        let Part::Own(step) = part else { return [unique(false), unique(true)] };
        let check =
            step.checks.first().map(|it| Token { signature: it.signature(level), passive: true });
        [
            Token { signature: step.action.signature(level), passive: false },
            check.unwrap_or(unique(true)),
        ]
    };
    parts.iter().enumerate().flat_map(of_part).collect()
}

fn lines(parts: &[Part]) -> Vec<String> {
    let of_part = |part: &Part| match part {
        Part::Own(step) => [&step.action]
            .into_iter()
            .chain(step.checks.first())
            .map(Statement::to_string)
            .collect(),
        Part::Call(lines) => lines.clone(),
    };
    parts.iter().flat_map(of_part).collect()
}

/// Replaces the parts at `places`, of which a test's later ones come first, with calls.
fn extract(
    parts: &mut [Vec<Part>],
    places: &[(usize, Range<usize>)],
    names: &mut Namesakes,
) -> Function {
    let own = |part: &Part<'_>| match part {
        Part::Own(step) => Some((*step).clone()),
        Part::Call(_) => None,
    };
    let steps_at = |(test, range): &(usize, Range<usize>)| {
        parts[*test][range.clone()].iter().filter_map(own).collect()
    };
    let uses: Vec<Vec<Step>> = places.iter().map(steps_at).collect();
    let mut function = Function { name: name(&uses[0], names), ..Function::default() };
    let mut arguments = vec![vec!["page".to_owned()]; uses.len()];
    let mut afterwards = vec![None; uses.len()];
    for at in 0..uses[0].len() {
        function.add(uses.iter().map(|steps| &steps[at].action).collect(), &mut arguments);
        let checks: Vec<_> = uses.iter().map(|steps| steps[at].checks.as_slice()).collect();
        // Where the last step leads to different ends, each test keeps its own assertion.
        if at + 1 == uses[0].len() && checks.iter().any(|it| it.first() != checks[0].first()) {
            afterwards = checks.iter().map(|it| it.first().map(Statement::to_string)).collect();
        } else if let Some(alike) = shared_check(&checks) {
            function.add(alike, &mut arguments);
        }
    }
    for (((test, range), arguments), check) in places.iter().zip(arguments).zip(afterwards) {
        let call = format!("await {}({});", function.name, arguments.join(", "));
        parts[*test].splice(range.clone(), [Part::Call([call].into_iter().chain(check).collect())]);
    }
    function
}

/// One of each use's assertions: the best that they all have, or else the best of one form.
fn shared_check<'a>(checks: &[&'a [Statement]]) -> Option<Vec<&'a Statement>> {
    let tests: [fn(&Statement, &Statement) -> bool; 2] =
        [|a, b| a == b, |a, b| a.template == b.template];
    tests.iter().find_map(|is_alike| {
        checks[0].iter().find_map(|one| {
            checks.iter().map(|own| own.iter().find(|it| is_alike(one, it))).collect()
        })
    })
}

/// Such as `clickSettingsThenFillName`. It has only ASCII letters and digits, and begins with a verb.
fn name(steps: &[Step], taken: &mut Namesakes) -> String {
    let camel = |step: &Step| -> String {
        let words =
            step.words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words
            .take(WORDS_IN_NAME)
            .map(|it| it[..1].to_uppercase() + &it[1..].to_lowercase())
            .collect()
    };
    let joint = if steps.len() == 2 { "Then" } else { "Through" };
    let mut name = format!("{}{joint}{}", camel(&steps[0]), camel(&steps[steps.len() - 1]));
    name[..1].make_ascii_lowercase();
    taken.distinct_by(name, numbered)
}

fn numbered(name: &str, number: u32) -> String {
    format!("{name}{number}")
}

impl Function {
    /// Adds a statement, given as each use has it. A slot in which they differ becomes a parameter.
    fn add(&mut self, statements: Vec<&Statement>, arguments: &mut [Vec<String>]) {
        let mut shared = statements[0].clone();
        for (at, slot) in shared.slots.iter_mut().enumerate() {
            let values: Vec<_> = statements.iter().map(|it| &it.slots[at].expression).collect();
            if values.iter().any(|value| **value != slot.expression) {
                arguments.iter_mut().zip(values).for_each(|(list, value)| list.push(value.clone()));
                slot.expression = self.parameter_names.distinct_by(slot.name.to_owned(), numbered);
                self.parameters.push((slot.expression.clone(), slot.name));
            }
        }
        self.body.push(shared.to_string());
    }

    pub fn source(&self) -> String {
        let (mut names, mut types) = (vec!["page"], String::new());
        let page = [("page".to_owned(), "window")];
        for (name, slot) in page.iter().chain(&self.parameters) {
            let of_slot = match *slot {
                "window" => r#"import("@playwright/test").Page"#,
                "widget" => r#"import("@playwright/test").Locator"#,
                _ => "string",
            };
            types += &format!(" * @param {{{of_slot}}} {name}\n");
        }
        names.extend(self.parameters.iter().map(|(name, _)| name.as_str()));
        let (name, names, body) = (&self.name, names.join(", "), indented(&self.body));
        format!("\n/**\n{types} */\nexport async function {name}({names}) {{\n{body}}}\n")
    }
}
