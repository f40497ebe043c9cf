//! The strategy language: typed trees that pick the next action.

mod assemble;
mod experience;
mod filter;
mod interpret;
mod mask;
mod memory;
mod node;
mod packed;
mod print;
mod read;
pub mod shipped;
mod simplify;
mod tree;

pub use interpret::Interpreter;
pub use node::{Language, Literal, Node, Op, Type};
pub use packed::{Packed, packed};
pub use tree::{MAX_DEPTH, MAX_NODES, Strategy};
