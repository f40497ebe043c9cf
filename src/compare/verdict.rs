//! What the tests show, in plain words.

use super::{Group, Section};
use crate::words::percent;

/// The chance of any false alarm in a section.
const SIGNIFICANCE: f64 = 0.05;
/// Two means are alike if their difference is known to lie within this share of the larger.
const MARGIN: f64 = 0.1;
/// With fewer samples an interval cannot be trusted to show that, least of all if they are all equal.
const FEWEST_FOR_ALIKE: usize = 10;

/// How one group stands to another.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Better,
    Worse,
    Alike,
    Unknown,
}

/// First the leader, if there is a field to lead, and then each contender against random.
pub fn sentences(section: &Section) -> Vec<String> {
    let rivals = (0..section.groups.len()).filter(|&at| at != section.random);
    let lead = (section.groups.len() > 2).then(|| leader(section));
    lead.into_iter().chain(rivals.map(|at| against_random(section, at))).collect()
}

/// `p = 0.031`, or `p = 2.4e-9`.
pub fn p_value(p: f64) -> String {
    match p {
        0.001.. => format!("p = {p:.3}"),
        1e-300.. => format!("p = {p:.1e}"),
        _ => "p < 1e-300".to_owned(),
    }
}

fn leader(section: &Section) -> String {
    let groups = &section.groups;
    let by_mean = |&a: &usize, &b: &usize| groups[a].mean_score.total_cmp(&groups[b].mean_score);
    let first = (0..groups.len()).rev().max_by(by_mean).unwrap_or(0);
    let others = (0..groups.len()).filter(|&at| at != first);
    let unbeaten = others.filter(|&at| standing(section, first, at).0 != Standing::Better);
    let unbeaten: Vec<&str> = unbeaten.map(|at| groups[at].name.as_str()).collect();
    match unbeaten.is_empty() {
        true => format!("{} leads: it is better than each of the others.", groups[first].name),
        false => format!(
            "{} has the highest mean, but these runs do not show it to be better than {}.",
            groups[first].name,
            unbeaten.join(" or ")
        ),
    }
}

fn against_random(section: &Section, at: usize) -> String {
    let (name, random) = (&section.groups[at].name, &section.groups[section.random].name);
    let (standing, a12, p) = standing(section, at, section.random);
    let ratio =
        section.groups[at].ratio_to_random.map(|ratio| format!("{ratio:.2}x its score, and "));
    let p = p_value(p);
    let figures =
        format!("{}ahead in {} of pairings ({p})", ratio.unwrap_or_default(), percent(a12));
    match standing {
        Standing::Better => format!("{name} is better than {random}: {figures}."),
        Standing::Worse => format!("{name} is worse than {random}: {figures}."),
        Standing::Alike => {
            format!("{name} is about the same as {random}: within {} ({p}).", percent(MARGIN))
        }
        Standing::Unknown => format!("{name} against {random}: too few runs to tell ({p})."),
    }
}

/// How the group at `one` stands to that at `other`, with its A12 and the corrected p-value.
fn standing(section: &Section, one: usize, other: usize) -> (Standing, f64, f64) {
    let pair = section.pairs.iter().find(|pair| pair.groups == [one.min(other), one.max(other)]);
    let pair = pair.expect("every two groups are a pair");
    let a12 = if one < other { pair.test.a12 } else { 1.0 - pair.test.a12 };
    let standing = match pair.p_holm < SIGNIFICANCE {
        true if a12 > 0.5 => Standing::Better,
        true => Standing::Worse,
        false if are_alike(&section.groups[one], &section.groups[other]) => Standing::Alike,
        false => Standing::Unknown,
    };
    (standing, a12, pair.p_holm)
}

fn are_alike(a: &Group, b: &Group) -> bool {
    let reach = |group: &Group| match group.ci95 {
        Some([low, high]) if group.scores.len() >= FEWEST_FOR_ALIKE => (high - low) / 2.0,
        _ => f64::INFINITY,
    };
    let widest = (a.mean_score - b.mean_score).abs() + reach(a).hypot(reach(b));
    widest <= MARGIN * a.mean_score.max(b.mean_score)
}
