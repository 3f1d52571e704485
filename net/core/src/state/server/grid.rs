//! Finds the objects whose radius reaches a point.

use super::place::Place;
use std::collections::{BTreeMap, HashMap};

/// Each power of two of reach has a grid of its own, so that a search is always 27 cells a grid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    level: i32,
    at: [i32; 3],
}

impl Cell {
    pub(super) fn new(position: [f32; 3], reach: f32) -> Self {
        let exponent = (reach.max(1.0).to_bits() >> 23) as i32 - 127;
        Self::on_level(position, exponent + 1)
    }

    fn on_level(position: [f32; 3], level: i32) -> Self {
        let size = 2f64.powi(level);
        Self {
            level,
            at: position.map(|axis| (f64::from(axis) / size).floor() as i32),
        }
    }
}

#[derive(Default)]
pub(super) struct Grid {
    cells: HashMap<Cell, Vec<Place>>,
    /// By place, the index in its cell, so that emptying a crowded cell needs no search.
    indices: Vec<u32>,
    /// By place, the position and the radius. Most that a search meets are too far, and need no more than this.
    balls: Vec<([f32; 3], f32)>,
    objects_by_level: BTreeMap<i32, usize>,
}

impl Grid {
    pub(super) fn insert(&mut self, cell: Cell, place: Place) {
        let places = self.cells.entry(cell).or_default();
        self.indices
            .resize(self.indices.len().max(place as usize + 1), 0);
        self.indices[place as usize] = places.len() as u32;
        places.push(place);
        *self.objects_by_level.entry(cell.level).or_default() += 1;
    }

    pub(super) fn locate(&mut self, place: Place, position: [f32; 3], radius: f32) {
        let length = self.balls.len().max(place as usize + 1);
        self.balls.resize(length, Default::default());
        self.balls[place as usize] = (position, radius);
    }

    /// For an object that is in the grid.
    #[inline]
    fn reaches(&self, place: Place, point: [f32; 3]) -> bool {
        let (position, radius) = self.balls[place as usize];
        distance_squared(point, position) <= radius * radius
    }

    /// `place` must be in `cell`.
    pub(super) fn remove(&mut self, cell: Cell, place: Place) {
        if let Some(places) = self.cells.get_mut(&cell) {
            let index = self.indices[place as usize];
            places.swap_remove(index as usize);
            if let Some(&moved) = places.get(index as usize) {
                self.indices[moved as usize] = index;
            }
            if places.is_empty() {
                self.cells.remove(&cell);
            }
        }
        self.objects_by_level
            .entry(cell.level)
            .and_modify(|count| *count -= 1);
        self.objects_by_level.retain(|_, count| *count > 0);
    }

    pub(super) fn around(&self, point: [f32; 3]) -> impl Iterator<Item = Place> {
        let cells = self.objects_by_level.keys().flat_map(move |&level| {
            let Cell { at: [x, y, z], .. } = Cell::on_level(point, level);
            (0..27).map(move |n| {
                let at = [
                    x.wrapping_add(n % 3 - 1),
                    y.wrapping_add(n / 3 % 3 - 1),
                    z.wrapping_add(n / 9 - 1),
                ];
                Cell { level, at }
            })
        });
        cells
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .copied()
            .filter(move |place| self.reaches(*place, point))
    }
}

#[inline]
pub(super) fn distance_squared(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum()
}
