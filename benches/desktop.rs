//! Steps per second on real desktop applications, and how well runs repeat.
//!
//! ```sh
//! cargo bench --bench desktop [-- NAME...]
//! ```

mod stepping;

fn main() -> strategy_evolver::Result<()> {
    stepping::against_fixed_wait(&["mousepad", "vlc"], 100)
}
