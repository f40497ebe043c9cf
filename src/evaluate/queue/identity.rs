//! What two machines must agree on for their runs to be comparable.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::seed;

/// Named settings. Only a hash of each value is kept, so none leaves the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, u64>);

impl Identity {
    /// Adds a setting.
    pub fn add(&mut self, name: String, value: &str) {
        self.0.insert(name, seed::hash(value));
    }

    /// The names of the first few settings in which `other` differs, if there are any.
    pub fn differences(&self, other: &Self) -> Option<String> {
        let names: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let differing = names.into_iter().filter(|&name| self.0.get(name) != other.0.get(name));
        // Where the sorts of application differ, so does every setting beneath, which says no more.
        let mut named: Vec<&str> = Vec::new();
        for name in differing {
            if !named.last().is_some_and(|last| name.starts_with(&format!("{last}."))) {
                named.push(name);
            }
        }
        (!named.is_empty()).then(|| named[..named.len().min(5)].join(", "))
    }
}
