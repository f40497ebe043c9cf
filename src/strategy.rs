//! The strategy language: typed trees that pick the next action.

mod assemble;
mod experience;
mod filter;
mod interpret;
mod mask;
mod memory;
mod node;
mod print;
mod read;
pub mod shipped;
mod simplify;
mod tree;

pub use interpret::{Decision, Interpreter};
pub use node::{Language, Literal, Node, Op, Type};
pub use print::Branch;
pub use read::MAX_BYTES;
pub use tree::{MAX_DEPTH, MAX_NODES, Strategy};
