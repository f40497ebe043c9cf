//! The readable form: parsed by the grammar, then handed to the type checker in prefix order.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use super::Mistake;
use crate::strategy::assemble::Assembler;
use crate::strategy::{MAX_DEPTH, MAX_NODES, Op, Strategy};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/strategy.pest"]
struct Grammar;

pub fn read(source: &str) -> Result<Strategy, Mistake> {
    refuse_excess(source)?;
    let mut pairs =
        Grammar::parse(Rule::strategy, source).map_err(|error| syntax_mistake(source, error))?;
    let mut assembler = Assembler::new();
    operand(pairs.next().expect("the grammar demands an expression"), &mut assembler)?;
    assembler.finish().map_err(|message| Mistake { at: source.len(), message })
}

/// The parser recurses at each parenthesis and at each clause until its `else`, and keeps every
/// word. So both are counted before it runs.
fn refuse_excess(source: &str) -> Result<(), Mistake> {
    let (mut parentheses, mut clauses) = (0_usize, 0_usize);
    for (count, (at, token)) in tokens(source).enumerate() {
        let is = |word: &str| token.eq_ignore_ascii_case(word);
        match token {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ if is("if") || is("pick") || is("chance") => clauses += 1,
            _ if is("else") => clauses = clauses.saturating_sub(1),
            _ => {}
        }
        let excess = if parentheses + clauses > 2 * MAX_DEPTH {
            format!("the strategy is nested deeper than the limit of {MAX_DEPTH}")
        } else if count > 8 * MAX_NODES {
            format!("the strategy has more than the limit of {MAX_NODES} nodes")
        } else {
            continue;
        };
        return Err(Mistake { at, message: excess });
    }
    Ok(())
}

/// Words, parentheses, strings and comments, with their offsets.
fn tokens(source: &str) -> impl Iterator<Item = (usize, &str)> {
    static TOKEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let pattern = r#"[()]|[A-Za-z0-9_-]+|"(?s:\\.|[^"])*"|(?:#|//)[^\r\n]*"#;
        regex::Regex::new(pattern).expect("the pattern is valid")
    });
    TOKEN.find_iter(source).map(|token| (token.start(), token.as_str()))
}

fn syntax_mistake(source: &str, error: pest::error::Error<Rule>) -> Mistake {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rules = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { .. } => &[],
    };
    // An operator or a further operand may nearly always follow, so they are not worth naming.
    let closers = [
        (Rule::then_word, "`then`"),
        (Rule::else_word, "`else`"),
        (Rule::closing, "`)`"),
        (Rule::EOI, "the end of the strategy"),
    ];
    let closer = closers.iter().find(|(rule, _)| rules.contains(rule));
    let expected = closer.map_or("a name, a number or `(`", |(_, described)| described);
    let message = match source[at..].split_whitespace().next() {
        Some(word) => format!(
            "expected {expected}, but found `{}`",
            word.chars().take(40).collect::<String>()
        ),
        None => format!("expected {expected}, but the strategy ends here"),
    };
    Mistake { at: at.min(source.trim_end().len()), message }
}

/// Feeds `pair` to the assembler, and checks that it is exactly one operand.
fn operand(pair: Pair<Rule>, assembler: &mut Assembler) -> Result<(), Mistake> {
    let rest = assembler.missing().saturating_sub(1);
    let (rule, text, start) = (pair.as_rule(), pair.as_str(), pair.as_span().start());
    let parts: Vec<_> = pair.into_inner().filter(|part| part.as_rule() != Rule::closing).collect();
    match rule {
        Rule::expression => {
            parts.into_iter().try_for_each(|part| clause_or_operand(part, assembler))?
        }
        Rule::call => call(parts, rest, assembler)?,
        Rule::lisp => {
            let [operator, operands] =
                <[_; 2]>::try_from(parts).expect("the grammar gives two parts");
            let operands = operands.into_inner().filter(|part| part.as_rule() != Rule::closing);
            call([operator].into_iter().chain(operands).collect(), rest, assembler)?;
        }
        _ => {
            // Infix operators group to the left, so the last one is the root. `not`s nest.
            let (operators, operands): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_operator);
            operators.into_iter().rev().try_for_each(|operator| token(operator, assembler))?;
            operands.into_iter().try_for_each(|part| operand(part, assembler))?;
        }
    }
    if assembler.missing() > rest {
        return Err(Mistake { at: start + text.trim_end().len(), message: assembler.expected() });
    }
    Ok(())
}

fn clause_or_operand(pair: Pair<Rule>, assembler: &mut Assembler) -> Result<(), Mistake> {
    let has_rank = || pair.clone().into_inner().any(|part| part.as_rule() == Rule::by_word);
    let op = match pair.as_rule() {
        Rule::conditional => Op::IfThenElse,
        Rule::chance => Op::Chance,
        Rule::pick if has_rank() => Op::PickBest,
        Rule::pick => Op::Pick,
        _ => return operand(pair, assembler),
    };
    let at = pair.as_span().start();
    assembler.word(op.row().name).map_err(|message| Mistake { at, message })?;
    let mut operands = pair.into_inner().filter(|part| part.as_rule() == Rule::expression);
    operands.try_for_each(|part| operand(part, assembler))
}

/// Feeds names and bracketed operands in prefix order, until only `rest` operands are missing.
fn call(parts: Vec<Pair<Rule>>, rest: usize, assembler: &mut Assembler) -> Result<(), Mistake> {
    for part in parts {
        if assembler.missing() == rest {
            let message = "one operand too many; is an operator or a keyword missing?".to_owned();
            return Err(Mistake { at: part.as_span().start(), message });
        }
        match part.as_rule() {
            Rule::expression | Rule::lisp => operand(part, assembler)?,
            _ => token(part, assembler)?,
        }
    }
    Ok(())
}

fn is_operator(pair: &Pair<Rule>) -> bool {
    use Rule::{and_word, comparator, not_word, or_word, times_word};
    matches!(pair.as_rule(), or_word | and_word | not_word | comparator | times_word)
}

fn token(pair: Pair<Rule>, assembler: &mut Assembler) -> Result<(), Mistake> {
    let text = pair.as_str();
    let added = match pair.as_rule() {
        Rule::numeral => match text.parse() {
            Ok(value) => assembler.numeral(value),
            Err(_) => Err(format!("a number may be at most {}", u32::MAX)),
        },
        Rule::string => match serde_json::from_str::<String>(text) {
            Ok(name) => assembler.name(&name),
            Err(_) => {
                Err("a name is written as a JSON string: on one line, with `\\\\` for `\\`"
                    .to_owned())
            }
        },
        _ => assembler.word(text).map(drop),
    };
    added.map_err(|message| Mistake { at: pair.as_span().start(), message })
}
