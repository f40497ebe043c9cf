//! A fixed sequence of actions, and the policy that follows it.

use serde::{Deserialize, Serialize};

use super::{Choice, Policy};
use crate::driver::World;
use crate::gui::{Action, ActionType, Trace, View, is_default};
use crate::seed::{self, Rng};

/// Actions to take in order, each found by its widget's identity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Script {
    /// What to do.
    pub moves: Vec<Move>,
    /// Whether a move that cannot be made is passed over. Otherwise it ends the run.
    pub lenient: bool,
}

/// One action of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Move {
    /// The widget's [id](Action::id).
    pub id: String,
    /// What is done to it.
    #[serde(rename = "type")]
    pub kind: ActionType,
    /// What to type, if it is not to be made up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The only state in which the move may be made, if there is just one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_in: Option<String>,
    /// Whether it stands for a random action instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub random: bool,
}

impl Move {
    /// `action`, in whichever state offers it.
    pub fn new(action: &Action, text: Option<String>) -> Self {
        Self { id: action.id.clone(), kind: action.kind, text, ..Self::default() }
    }
}

impl Script {
    /// Does what `trace` did, and stops at the first screen that is not the one it saw.
    pub fn replaying(trace: &Trace) -> Self {
        let moves = trace.steps.iter().zip(trace.arrivals()).map(|(step, from)| Move {
            only_in: trace.screen(from).map(|screen| screen.state.clone()),
            ..Move::new(&step.action, step.text.clone())
        });
        Self { moves: moves.collect(), lenient: false }
    }

    /// The policy that follows it.
    pub fn follower(&self) -> impl Policy {
        Follower { script: self, next: 0 }
    }
}

/// Short, yet different for each script, since the journal knows a run by its player's text.
impl std::fmt::Display for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let digest = seed::hash(&serde_json::to_string(self).expect("a script is plain data"));
        write!(f, "script {digest:016x}")
    }
}

struct Follower<'a> {
    script: &'a Script,
    next: usize,
}

impl Policy for Follower<'_> {
    fn begin(&mut self) {
        self.next = 0;
    }

    fn choose(&mut self, world: &impl World, view: &View, rng: &mut Rng) -> Option<Choice> {
        loop {
            let wanted = self.script.moves.get(self.next)?;
            self.next += 1;
            if wanted.random {
                let index = seed::below(rng, view.actions.len());
                return Some(Choice { index, ..Choice::default() });
            }
            let in_place = wanted.only_in.as_ref().is_none_or(|state| state == world.state_name());
            match view.find(seed::hash(&wanted.id), wanted.kind).filter(|_| in_place) {
                Some(index) => {
                    return Some(Choice { index, text: wanted.text.clone(), branch: None });
                }
                None if self.script.lenient => {}
                None => return None,
            }
        }
    }
}
