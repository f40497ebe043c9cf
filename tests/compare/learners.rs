use crate::common::Workspace;

/// New widgets are rewarded. `a` earns 1 at once and then nothing. The best path earns nothing
/// twice and then 3, and shows seven states where any other shows three or four.
const LURE: &str = r#"{"version": 1, "start": "start", "states": [
  {"id": "start", "actions": [{"id": "a", "type": "click", "to": "lure"}, {"id": "b", "type": "click", "to": "hall1"}]},
  {"id": "lure", "actions": [{"id": "x", "type": "click", "to": "end"}]},
  {"id": "hall1", "actions": [{"id": "a", "type": "click", "to": "end"}, {"id": "b", "type": "click", "to": "hall2"}]},
  {"id": "hall2", "actions": [{"id": "a", "type": "click", "to": "end"}, {"id": "b", "type": "click", "to": "room1"}]},
  {"id": "room1", "actions": [{"id": "r1", "type": "click", "to": "room2"}]},
  {"id": "room2", "actions": [{"id": "r2", "type": "click", "to": "room3"}]},
  {"id": "room3", "actions": [{"id": "r3", "type": "click", "to": "end"}]},
  {"id": "end", "actions": []}]}"#;

#[test]
fn each_learner_learns_the_best_path_within_a_campaign() {
    let space = Workspace::new();
    space.write("lure.json", LURE);
    let states = |learner: &str, campaign: u32| {
        let arguments = format!("--model lure.json --seed 1 --runs 1000 --campaign {campaign}");
        let result = space.json(&format!("run {learner} {arguments}"));
        result["mean_score"]["unique-states"].as_f64().unwrap()
    };
    // Random sees 3.6 states. With epsilon at 0.3, one who knows the path sees 5.6.
    for learner in ["q-learning", "double-q-learning", "qv-learning:alpha=0.3,beta=0.3"] {
        let learned = states(&format!("{learner},widget-tree"), 1000);
        assert!(learned > 5.0, "{learner} saw {learned}");
    }
    let forgetful = states("q-learning:widget-tree", 1);
    assert!(forgetful < 3.9, "saw {forgetful}");
}

#[test]
fn what_cannot_work_is_refused() {
    let space = Workspace::new();
    space.evolve("run q-learning:image").expect_error(2, "needs screenshots");
    space.evolve("run qv-learning:blend").expect_error(2, "needs screenshots");
    space.evolve("run qv-learning --spawn true").expect_error(2, "only a strategy");
    space.evolve("run q-learning:curiosity").expect_error(2, "no reward `curiosity`");
    space.evolve("run q-learning:epsilon=2").expect_error(2, "from 0 to 1");
    assert!(!space.path("runs").exists());
}
