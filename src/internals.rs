//! What this crate's own tests and benchmarks reach into. It is no part of the API.

pub use crate::config::ecj::Parameters;
pub use crate::config::{Access, App, Config};
pub use crate::driver::desktop::{DesktopConfig, KeyChord, open as open_desktop};
pub use crate::driver::model::{Model, Walk};
pub use crate::driver::server::{Server, ServerConfig};
pub use crate::driver::testar::TestarConfig;
pub use crate::driver::web::{BrowserOptions, WebConfig, WebDriver, find_browser};
pub use crate::driver::{Live, World};
#[cfg(feature = "queue")]
pub use crate::evaluate::queue::{Address, Post, serve};
pub use crate::evaluate::spawn::metrics::read as read_metrics;
pub use crate::evaluate::{Abilities, Job, Worker};
pub use crate::explore::{Explorer, Wants};
pub use crate::files::{copy, parse_properties, ron_options};
pub use crate::gp::{Amount, Breeder, Individual, Params, Primitives, Rates};
pub use crate::gui::view::{Catalog, Marks, View, type_bounds};
pub use crate::progress::Silent;
pub use crate::stats::{KruskalWallis, holm, kruskal_wallis, mann_whitney};
pub use crate::strategy::{Interpreter, Language, MAX_DEPTH, Node, Op, shipped};
pub use crate::suite::export::common::{Tests, Token, best_part, occurrences};

pub mod seed {
    pub use crate::seed::{Rng, below, hash, rng};
}
