//! The one table of nodes, which the readers, printers, GP and the manual all follow.

use std::cmp::Ordering;
use std::sync::LazyLock;

use lasso::{Key, Spur, ThreadedRodeo};
use serde::{Deserialize, Serialize};

/// What a node gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "`ActionType` is the language's own word")]
pub enum Type {
    /// One action, or none.
    Action,
    /// True or false.
    Boolean,
    /// A whole number.
    Number,
    /// Click, type, drag or key, or none.
    ActionType,
    /// Some of the actions on offer.
    Filter,
    /// A value from 0 to 100% for each action on offer.
    Rank,
}

impl Type {
    /// How many types there are.
    pub const COUNT: usize = 6;

    /// The type as messages and the manual name it.
    pub fn described(self) -> &'static str {
        match self {
            Self::Action => "an action",
            Self::Boolean => "a condition",
            Self::Number => "a number",
            Self::ActionType => "an action type",
            Self::Filter => "a filter",
            Self::Rank => "a rank",
        }
    }
}

/// A set of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Language {
    /// Every node.
    Full,
    /// The 35 nodes of TESTAR's 2020 interpreter.
    Classic,
}

/// A value that a node carries in itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A whole number.
    Numeral,
    /// A quoted name.
    Name,
}

/// How the readable form writes a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// The name, then the operands.
    Call,
    /// `not`, then the operand.
    Negation,
    /// Between its operands, binding the tighter the higher the level.
    Infix(u8),
    /// Each operand after its keyword.
    Clause(&'static [&'static str]),
    /// The name, then the literal. A numeral stands alone.
    Holds(Literal),
}

/// One row of the table.
#[derive(Debug)]
pub struct Row {
    /// The name in the readable and colon forms. Nodes of different types may share one.
    pub name: &'static str,
    /// The operands' types.
    pub operands: &'static [Type],
    /// The type of the result.
    pub gives: Type,
    /// The smallest language that has it.
    pub language: Language,
    /// Other spellings that are read.
    pub spellings: &'static [&'static str],
    /// What it means.
    pub doc: &'static str,
    pub(super) form: Form,
}

macro_rules! nodes {
    ($($language:ident { $(
        $op:ident $name:literal $(| $spelling:literal)* ($($operand:ident),*) -> $gives:ident,
        $form:expr, $doc:literal;
    )* })*) => {
        /// What a node does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op { $($(#[doc = $doc] $op,)*)* }

        impl Op {
            /// Every node, in the table's order.
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];
        }

        static TABLE: [Row; Op::ALL.len()] = [$($(Row {
            name: $name,
            operands: &[$(Type::$operand),*],
            gives: Type::$gives,
            language: Language::$language,
            spellings: &[$($spelling),*],
            doc: $doc,
            form: $form,
        },)*)*];
    };
}

use Form::{Call, Clause, Holds, Infix, Negation};

nodes! {
    Classic {
        IfThenElse "if-then-else" (Boolean, Action, Action) -> Action, Clause(&["if", "then", "else"]),
            "The first action if the condition holds, else the second";
        RandomAction "random-action" () -> Action, Call,
            "Any action on offer";
        PreviousAction "previous-action" () -> Action, Call,
            "The action chosen last; any action at the start of a run";
        RandomUnexecutedAction "random-unexecuted-action" () -> Action, Call,
            "An action not yet chosen in this run";
        RandomLeastExecutedAction "random-least-executed-action" () -> Action, Call,
            "An unexecuted action, else one chosen as seldom as any action chosen in this run";
        RandomMostExecutedAction "random-most-executed-action" () -> Action, Call,
            "An action chosen as often as any in this run";
        RandomActionOfType "random-action-of-type" (ActionType) -> Action, Call,
            "An action of that type";
        RandomUnexecutedActionOfType "random-unexecuted-action-of-type" (ActionType) -> Action, Call,
            "An unexecuted action of that type";
        RandomActionOfTypeOtherThan "random-action-of-type-other-than" (ActionType) -> Action, Call,
            "An action of any other type";
        Escape "escape" () -> Action, Call,
            "The Escape key";
        ClickAction "click-action" () -> ActionType, Call,
            "Clicks";
        TypeAction "type-action" () -> ActionType, Call,
            "Typing";
        DragAction "drag-action" () -> ActionType, Call,
            "Drags and scrolls";
        HitKeyAction "hit-key-action" () -> ActionType, Call,
            "Key presses";
        TypeOfActionOf "type-of-action-of" | "type-of-action" (Action) -> ActionType, Call,
            "The type of that action";
        Or "or" (Boolean, Boolean) -> Boolean, Infix(1),
            "Either holds";
        And "and" (Boolean, Boolean) -> Boolean, Infix(2),
            "Both hold";
        Not "not" (Boolean) -> Boolean, Negation,
            "It does not hold";
        Equals "equals" | "==" (Number, Number) -> Boolean, Infix(4),
            "The numbers are equal";
        GreaterThan "greater-than" | ">" (Number, Number) -> Boolean, Infix(4),
            "The first number is the greater";
        EqualsType "equalstype" (ActionType, ActionType) -> Boolean, Infix(4),
            "The types are equal, or both are none";
        LeftClicksAvailable "left-clicks-available" () -> Boolean, Call,
            "A click is on offer";
        TypeActionsAvailable "type-actions-available" () -> Boolean, Call,
            "Typing is on offer";
        DragActionsAvailable "drag-actions-available" () -> Boolean, Call,
            "A drag is on offer";
        StateHasNotChanged "state-has-not-changed" () -> Boolean, Call,
            "The two decisions before this one were made in the same state";
        RandomNumber "random-number" () -> Number, Call,
            "0 to 99, drawn anew each time";
        NumberOfActions "number-of-actions" () -> Number, Call,
            "Actions on offer";
        NumberOfPreviousActions "number-of-previous-actions" | "number-of-previous-executed-actions" () -> Number, Call,
            "Actions so far in this run";
        NumberOfActionsOfType "number-of-actions-of-type" | "number-of-actions-available-of-type" (ActionType) -> Number, Call,
            "Actions of that type on offer";
        NumberOfLeftClicks "number-of-left-clicks" () -> Number, Call,
            "Clicks on offer";
        NumberOfTypeActions "number-of-type-actions" () -> Number, Call,
            "Typing actions on offer";
        NumberOfDragActions "number-of-drag-actions" () -> Number, Call,
            "Drags on offer";
        NumberOfUnexecutedLeftClicks "number-of-unexecuted-left-clicks" () -> Number, Call,
            "Unexecuted clicks on offer";
        NumberOfUnexecutedTypeActions "number-of-unexecuted-type-actions" () -> Number, Call,
            "Unexecuted typing actions on offer";
        NumberOfUnexecutedDragActions "number-of-unexecuted-drag-actions" () -> Number, Call,
            "Unexecuted drags on offer";
    }
    Full {
        Pick "pick" (Filter, Action) -> Action, Clause(&["pick", "else"]),
            "Any action that the filter lets through; if there is none, the other action";
        PickBest "pick-best" (Filter, Rank, Action) -> Action, Clause(&["pick", "by", "else"]),
            "The same, but one of those that rank highest";
        Chance "chance" (Number, Action, Action) -> Action, Clause(&["chance", "then", "else"]),
            "The first action that many times in 100, else the second";
        Either "or" (Filter, Filter) -> Filter, Infix(1),
            "What either lets through";
        Both "and" (Filter, Filter) -> Filter, Infix(2),
            "What both let through";
        Except "not" (Filter) -> Filter, Negation,
            "What it does not let through";
        Anything "anything" () -> Filter, Call,
            "Every action";
        Untried "untried" () -> Filter, Call,
            "Actions not yet chosen in this run";
        UntriedHere "untried-here" () -> Filter, Call,
            "Actions not yet chosen in this state";
        JustAppeared "just-appeared" () -> Filter, Call,
            "Actions that the previous state did not offer";
        ChangedNothing "changed-nothing" () -> Filter, Call,
            "Actions that left the state as it was when last chosen";
        InDialog "in-dialog" () -> Filter, Call,
            "Actions in the open dialog or menu";
        EmptyField "empty-field" () -> Filter, Call,
            "Typing into a form's field that is still empty";
        Submit "submit" () -> Filter, Call,
            "A form's submit button";
        LeadsBack "leads-back" () -> Filter, Call,
            "Actions known to lead to the state from which this one was first reached; else the Back key; else Escape";
        OfType "of-type" (ActionType) -> Filter, Call,
            "Actions of that type";
        Role "role" () -> Filter, Holds(Literal::Name),
            "Actions on widgets with that role";
        Widget "widget" () -> Filter, Holds(Literal::Name),
            "Actions on the widget, or the key, with that id";
        Above "above" (Rank, Number) -> Filter, Infix(4),
            "Actions that rank above that many percent";
        Nearest "nearest" (Filter) -> Filter, Call,
            "What the filter lets through; if nothing, the first step of the shortest known way to a state where it would";
        KindYield "kind-yield" () -> Rank, Call,
            "How often actions of this type and role have found a new state in this run";
        GroupYield "group-yield" () -> Rank, Call,
            "How often this widget's look-alikes have found a new state in this run";
        OwnYield "own-yield" () -> Rank, Call,
            "How often this very action has found a new state in this run";
        GroupEffect "group-effect" () -> Rank, Call,
            "How often this widget's look-alikes have changed the state in this run";
        Rarity "rarity" () -> Rank, Call,
            "The higher, the less often the action was chosen in this run";
        Newness "newness" () -> Rank, Call,
            "The higher, the more recently the action was first offered";
        Prefer "prefer" (Filter) -> Rank, Call,
            "100% for what the filter lets through, 25% for the rest";
        Times "times" (Rank, Rank) -> Rank, Infix(5),
            "The product of two ranks";
        PreviousWas "previous-was" (Filter) -> Boolean, Call,
            "The filter lets the previous action through";
        StepsSinceDiscovery "steps-since-discovery" () -> Number, Call,
            "Actions since the last new state";
        Constant "constant" () -> Number, Holds(Literal::Numeral),
            "That number";
    }
}

impl Op {
    /// Its row in the table.
    #[inline]
    pub fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// How many operands it takes.
    #[inline]
    pub fn arity(self) -> usize {
        self.row().operands.len()
    }

    /// The sort of value it carries, if any.
    pub fn literal(self) -> Option<Literal> {
        match self.row().form {
            Holds(literal) => Some(literal),
            _ => None,
        }
    }

    /// The nodes of a language.
    pub fn of(language: Language) -> impl Iterator<Item = Op> {
        let belongs = move |op: &Op| language == Language::Full || op.row().language == language;
        Self::ALL.iter().copied().filter(belongs)
    }
}

/// Names are kept aside so that a node stays eight plain bytes.
static NAMES: LazyLock<ThreadedRodeo> = LazyLock::new(ThreadedRodeo::new);

/// One node of a strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// The numeral, or the name's key in `NAMES`, which differs between processes.
    value: u32,
}

impl Node {
    /// A numeric constant.
    pub fn constant(value: u32) -> Self {
        Self { op: Op::Constant, value }
    }

    /// A node that carries a name: [`Op::Role`] or [`Op::Widget`].
    pub fn named(op: Op, name: &str) -> Self {
        Self { op, value: NAMES.get_or_intern(name).into_usize() as u32 }
    }

    /// The number that a constant carries.
    pub fn numeral(self) -> Option<u32> {
        (self.op == Op::Constant).then_some(self.value)
    }

    /// The name that it carries, if any.
    pub fn name(self) -> Option<&'static str> {
        let key = Spur::try_from_usize(self.value as usize)?;
        (self.op.literal() == Some(Literal::Name)).then(|| NAMES.resolve(&key))
    }
}

impl From<Op> for Node {
    fn from(op: Op) -> Self {
        Self { op, value: 0 }
    }
}

/// The same order in every process.
impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        let literal = |node: &Self| (node.numeral(), node.name());
        self.op.cmp(&other.op).then_with(|| literal(self).cmp(&literal(other)))
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
