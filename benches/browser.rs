//! Steps per second in a real browser against TESTAR's fixed wait, and how well runs repeat.
//!
//! ```sh
//! scripts/install-apps.sh
//! DJANGO_PASSWORD=monkey-business cargo bench --bench browser [-- NAME...]
//! ```

mod stepping;

fn main() -> strategy_evolver::Result<()> {
    stepping::against_fixed_wait(&["jsoneditor", "svgedit", "django"], 60)
}
