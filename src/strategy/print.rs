//! Writes a strategy as readable text, RON, TESTAR's colon string or a Graphviz graph.

use std::fmt::{self, Write};

use super::node::{Form, Node, Op, Type};
use super::read::RON_VERSION;
use super::tree::Strategy;
use crate::error::{Error, Result};

/// How tightly `not` binds, between the infix levels of the table.
const NEGATION: u8 = 3;
const CALL: u8 = 6;
const ATOM: u8 = 7;
/// Longer RON nodes are broken over lines.
const RON_WIDTH: usize = 72;

/// One line of a strategy as it is laid out for reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// The line, indented.
    pub text: String,
    /// The node that the line stands for, if it is one that chooses actions.
    pub node: Option<usize>,
}

/// The readable form on one line, or with `{:#}` a line for each branch.
impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            let lines: Vec<_> = self.branches().into_iter().map(|branch| branch.text).collect();
            return f.write_str(&lines.join("\n"));
        }
        let mut text = String::new();
        self.write_text(0, 0, &mut text);
        f.write_str(&text)
    }
}

impl Strategy {
    /// The readable form, a line for each branch.
    pub(crate) fn branches(&self) -> Vec<Branch> {
        let mut lines = Vec::new();
        self.lay_out(0, "", "", &mut lines);
        lines
    }

    /// TESTAR's colon string. Fails for a strategy that is not classic.
    pub fn to_testar(&self) -> Result<String> {
        match self.beyond_classic() {
            None => Ok(self.nodes().iter().flat_map(|node| [node.op.row().name, ":"]).collect()),
            Some(op) => Err(Error::input(format!(
                "TESTAR's form has no `{}`; only strategies of `--language classic` can be written in it",
                op.row().name
            ))),
        }
    }

    /// The contents of a RON file.
    pub fn to_ron(&self) -> String {
        format!("(\n    version: {RON_VERSION},\n    strategy: {},\n)\n", self.ron_node(0, 1))
    }

    /// The tree in Graphviz's language.
    pub fn to_dot(&self) -> String {
        let mut dot =
            "digraph strategy {\n  ordering=out\n  node [shape=box, style=rounded]\n".to_owned();
        for (index, node) in self.nodes().iter().enumerate() {
            let label =
                node.to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            let _ = writeln!(dot, "  n{index} [label=\"{label}\"]");
            for operand in self.operands(index) {
                let _ = writeln!(dot, "  n{index} -> n{operand}");
            }
        }
        dot + "}\n"
    }

    /// Writes the subtree at `index`, in parentheses if it binds more loosely than `context`.
    fn write_text(&self, index: usize, context: u8, out: &mut String) {
        let node = self.nodes()[index];
        let operands = self.operands(index);
        let form = node.op.row().form;
        let binds = match form {
            Form::Clause(_) => 0,
            Form::Infix(level) => level,
            Form::Negation => NEGATION,
            Form::Call if !operands.is_empty() => CALL,
            Form::Call | Form::Holds(_) => ATOM,
        };
        let bracketed = binds < context;
        out.extend(bracketed.then_some('('));
        match form {
            Form::Clause(_) => {
                let last = self.write_head(index, out);
                if let Some(then) = self.then_branch(index) {
                    out.push(' ');
                    self.write_text(then, 1, out);
                }
                out.push_str(" else ");
                self.write_text(last, 0, out);
            }
            Form::Infix(level) => {
                self.write_text(operands[0], level, out);
                let _ = write!(out, " {node} ");
                self.write_text(operands[1], level + 1, out);
            }
            _ => {
                let _ = write!(out, "{node}");
                for operand in operands {
                    out.push(' ');
                    self.write_text(operand, if form == Form::Negation { CALL } else { ATOM }, out);
                }
            }
        }
        out.extend(bracketed.then_some(')'));
    }

    /// Writes a clause up to its first branch. Returns where its `else` branch starts.
    fn write_head(&self, index: usize, out: &mut String) -> usize {
        let row = self.nodes()[index].op.row();
        let Form::Clause(keywords) = row.form else { unreachable!("only clauses have heads") };
        let operands = self.operands(index);
        for (place, keyword) in keywords[..keywords.len() - 1].iter().enumerate() {
            out.extend([if place == 0 { "" } else { " " }, keyword]);
            let (open, close) = match row.operands[place] {
                Type::Action => break,
                Type::Boolean => (" (", ")"),
                _ => (" ", ""),
            };
            out.push_str(open);
            self.write_text(operands[place], 0, out);
            out.push_str(close);
        }
        operands[operands.len() - 1]
    }

    fn then_branch(&self, index: usize) -> Option<usize> {
        matches!(self.nodes()[index].op, Op::IfThenElse | Op::Chance)
            .then(|| self.operands(index)[1])
    }

    fn lay_out(&self, index: usize, indent: &str, lead: &str, lines: &mut Vec<Branch>) {
        let mut text = format!("{indent}{lead}");
        if !matches!(self.nodes()[index].op.row().form, Form::Clause(_)) {
            self.write_text(index, 0, &mut text);
            return lines.push(Branch { text, node: Some(index) });
        }
        let otherwise = self.write_head(index, &mut text);
        let then = self.then_branch(index);
        lines.push(Branch { text, node: then.is_none().then_some(index) });
        if let Some(then) = then {
            self.lay_out(then, &format!("{indent}  "), "", lines);
        }
        self.lay_out(otherwise, indent, "else ", lines);
    }

    fn ron_node(&self, index: usize, level: usize) -> String {
        let node = self.nodes()[index];
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        let name: String = node.op.row().name.split('-').map(capitalised).collect();
        let mut operands: Vec<_> =
            self.operands(index).iter().map(|&at| self.ron_node(at, level + 1)).collect();
        operands.extend(node.numeral().map(|value| value.to_string()));
        operands.extend(node.name().map(|name| format!("{name:?}")));
        let one_line = operands.join(", ");
        if operands.is_empty() {
            name
        } else if name.len() + one_line.len() <= RON_WIDTH && !one_line.contains('\n') {
            format!("{name}({one_line})")
        } else {
            let indent = "    ".repeat(level);
            let lines: String =
                operands.iter().map(|operand| format!("{indent}    {operand},\n")).collect();
            format!("{name}(\n{lines}{indent})")
        }
    }
}

/// The node alone, with its literal but without its operands.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.numeral(), self.name()) {
            (Some(value), _) => write!(f, "{value}"),
            (_, Some(name)) => {
                write!(f, "{} {}", self.op.row().name, serde_json::Value::from(name))
            }
            _ => f.write_str(self.op.row().name),
        }
    }
}
