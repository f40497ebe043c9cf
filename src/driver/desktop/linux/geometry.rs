//! Places on the screen, in pixels.

/// Across and down from the top left corner.
pub type Point = (i32, i32);

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Area {
    /// Toolkits give extreme numbers for a widget that has no place, so they are clamped.
    pub fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        let [left, top, width, height] =
            [left, top, width, height].map(|number| number.clamp(-1 << 20, 1 << 20));
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    /// The point that many percent across and down.
    pub fn at(self, across: i32, down: i32) -> Point {
        (self.left + self.width() * across / 100, self.top + self.height() * down / 100)
    }

    /// The part that lies within `other`. It has a negative size if there is none.
    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn is_clickable(self) -> bool {
        self.width() >= 4 && self.height() >= 4
    }

    /// The outermost pixels.
    pub fn outline(self) -> impl Iterator<Item = Point> {
        let across =
            (self.left..self.right).flat_map(move |x| [(x, self.top), (x, self.bottom - 1)]);
        let down = (self.top..self.bottom).flat_map(move |y| [(self.left, y), (self.right - 1, y)]);
        across.chain(down)
    }

    /// How far the edges are from those of `other`, in sum.
    pub fn distance(self, other: Self) -> i32 {
        let edges = |area: Self| [area.left, area.top, area.right, area.bottom];
        edges(self).iter().zip(edges(other)).map(|(ours, theirs)| (ours - theirs).abs()).sum()
    }
}
