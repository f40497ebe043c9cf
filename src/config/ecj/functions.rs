//! ECJ's function set, as nodes of the classic language.

use super::database::{Database, Entry};
use crate::error::{Result, did_you_mean};
use crate::strategy::{Language, Op, Type};

/// The most functions, or node constraints, that a file may declare.
const MOST_DECLARED: usize = 1000;

/// The nodes, if the file declares a function set.
pub fn read(database: &Database) -> Result<Option<Vec<Op>>> {
    let root = database.get("gp.tc.0.returns");
    let Some(size) = database.get("gp.fs.0.size") else { return Ok(None) };
    let mut types =
        Types(root.map(|root| (root.value.as_str(), Type::Action)).into_iter().collect());
    let mut nodes = Vec::new();
    for index in 0..count(size)? {
        let key = format!("gp.fs.0.func.{index}");
        let class = database.get(&key).ok_or_else(|| size.error(format!("{key} is not set")))?;
        let node = node_of(class)?;
        if let Some(constraint) = database.get(&format!("{key}.nc")) {
            types.check(database, constraint, node)?;
        }
        if nodes.contains(&node) {
            return Err(class.error("listed twice, and evolve does not support weights for nodes"));
        }
        nodes.push(node);
    }
    Ok(Some(nodes))
}

fn count(entry: &Entry) -> Result<usize> {
    let count = Some(entry.integer()?).filter(|count| *count <= MOST_DECLARED);
    count.ok_or_else(|| entry.error(format!("must be at most {MOST_DECLARED}")))
}

/// The classes are named after the nodes, in whatever package, but shorten `NumberOf` to `NumOf`.
fn node_of(class: &Entry) -> Result<Op> {
    let name = class.value.rsplit('.').next().unwrap_or_default();
    let name = name.replace("NumOf", "NumberOf").to_lowercase();
    let is_named = |node: &Op| {
        let row = node.row();
        row.spellings.iter().chain([&row.name]).any(|known| known.replace('-', "") == name)
    };
    Op::of(Language::Classic).find(is_named).ok_or_else(|| {
        let hint = did_you_mean(&name, Op::of(Language::Classic).map(|node| node.row().name));
        class.error(format!("evolve has no such node{hint}"))
    })
}

/// The file's name for each of our types, as met so far.
struct Types<'a>(Vec<(&'a str, Type)>);

impl<'a> Types<'a> {
    /// Refuses a node constraint that would let `node` stand elsewhere than it can in our trees.
    fn check(&mut self, database: &'a Database, constraint: &Entry, node: Op) -> Result<()> {
        let value = |key: String| database.get(&key).map(|entry| entry.value.as_str());
        let base = (0..database.get("gp.nc.size").map_or(Ok(0), count)?)
            .map(|index| format!("gp.nc.{index}"))
            .find(|base| value(format!("{base}.name")) == Some(&constraint.value))
            .ok_or_else(|| constraint.error("no node constraint has that name"))?;
        let row = node.row();
        let size = database.get(&format!("{base}.size")).map(count).transpose()?;
        let operands = (row.operands.iter().enumerate())
            .map(|(index, &operand)| (value(format!("{base}.child.{index}")), operand));
        let mut signature = operands.chain([(value(format!("{base}.returns")), row.gives)]);
        if size == Some(node.arity()) && signature.all(|(name, ours)| self.agree(name, ours)) {
            return Ok(());
        }
        let operands: Vec<_> = row.operands.iter().map(|operand| operand.described()).collect();
        Err(constraint.error(format!(
            "{} takes ({}) and gives {}, and evolve supports no other typing",
            row.name,
            operands.join(", "),
            row.gives.described()
        )))
    }

    fn agree(&mut self, name: Option<&'a str>, ours: Type) -> bool {
        let Some(name) = name else { return false };
        if !self.0.contains(&(name, ours)) {
            self.0.push((name, ours));
        }
        self.0.iter().all(|known| (known.0 == name) == (known.1 == ours))
    }
}
