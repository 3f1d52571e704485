//! How each type of field becomes lanes or a value tree.

use super::{motion, shape, tree};
use crate::api::{NetId, NetRef, PlayerId, Timer, components::DEFAULT_DEGREES};
use fyrox::{
    core::{
        algebra::{SVector, UnitQuaternion},
        color::Color,
    },
    fxhash::FxHashMap,
};
use fyrox_naia_core::state::{LaneKind, Value, quantise};
use serde::{Serialize, de::DeserializeOwned};
use std::any::{Any, TypeId};

const MAX_LANES: usize = 4;

/// A type of fixed size. Reading gives `None` for NaN or a value out of range.
trait Laned: Sized + PartialEq + 'static {
    const COUNT: usize = 1;
    const KIND: LaneKind = LaneKind::Discrete;
    fn read(&self, precision: f32, lanes: &mut [i32]) -> Option<()>;
    fn build(lanes: &[i32], precision: f32) -> Self;
}

macro_rules! one_lane {
    ($($type:ty: |$value:ident| $read:expr, |$lane:ident| $build:expr;)*) => {$(
        impl Laned for $type {
            fn read(&self, _: f32, lanes: &mut [i32]) -> Option<()> {
                let $value = *self;
                lanes[0] = $read;
                Some(())
            }

            fn build(lanes: &[i32], _: f32) -> Self {
                let $lane = lanes[0];
                $build
            }
        }
    )*};
}

one_lane! {
    bool: |value| value.into(), |lane| lane != 0;
    u8: |value| value.into(), |lane| lane as u8;
    i8: |value| value.into(), |lane| lane as i8;
    u16: |value| value.into(), |lane| lane as u16;
    i16: |value| value.into(), |lane| lane as i16;
    u32: |value| value as i32, |lane| lane as u32;
    i32: |value| value, |lane| lane;
    NetId: |id| id.0 as i32, |lane| NetId(lane as u32);
    NetRef: |id| id.0 as i32, |lane| NetRef(lane as u32);
    PlayerId: |id| id.0 as i32, |lane| PlayerId(lane as u32);
    Timer: |timer| timer.0 as i32, |lane| Timer(lane as u32, false);
    Color: |c| i32::from_le_bytes([c.r, c.g, c.b, c.a]), |lane| {
        let [r, g, b, a] = lane.to_le_bytes();
        Color::from_rgba(r, g, b, a)
    };
}

macro_rules! two_lanes {
    ($($type:ty),*) => {$(
        impl Laned for $type {
            const COUNT: usize = 2;

            fn read(&self, _: f32, lanes: &mut [i32]) -> Option<()> {
                lanes.copy_from_slice(&[*self as i32, (*self as i64 >> 32) as i32]);
                Some(())
            }

            fn build(lanes: &[i32], _: f32) -> Self {
                (i64::from(lanes[1]) << 32 | i64::from(lanes[0] as u32)) as Self
            }
        }
    )*};
}

two_lanes!(u64, i64, usize, isize);

impl Laned for f32 {
    const KIND: LaneKind = LaneKind::Smooth;

    fn read(&self, precision: f32, lanes: &mut [i32]) -> Option<()> {
        lanes[0] = quantise::scalar(*self, precision)?;
        Some(())
    }

    fn build(lanes: &[i32], precision: f32) -> Self {
        quantise::unscalar(lanes[0], precision)
    }
}

impl Laned for f64 {
    const COUNT: usize = 2;

    fn read(&self, precision: f32, lanes: &mut [i32]) -> Option<()> {
        tree::steps(*self, precision)?.read(precision, lanes)
    }

    fn build(lanes: &[i32], precision: f32) -> Self {
        tree::number(i64::build(lanes, precision), precision)
    }
}

impl<const N: usize> Laned for SVector<f32, N> {
    const COUNT: usize = N;
    const KIND: LaneKind = LaneKind::Smooth;

    fn read(&self, precision: f32, lanes: &mut [i32]) -> Option<()> {
        self.as_slice()
            .iter()
            .zip(lanes.chunks_mut(1))
            .try_for_each(|(value, lane)| value.read(precision, lane))
    }

    fn build(lanes: &[i32], precision: f32) -> Self {
        std::array::from_fn::<f32, N, _>(|index| f32::build(&lanes[index..], precision)).into()
    }
}

impl Laned for UnitQuaternion<f32> {
    const COUNT: usize = 4;
    const KIND: LaneKind = LaneKind::Rotation;

    fn read(&self, _: f32, lanes: &mut [i32]) -> Option<()> {
        motion::read_rotation(self, DEFAULT_DEGREES, lanes)
    }

    fn build(lanes: &[i32], _: f32) -> Self {
        motion::rotation(lanes, DEFAULT_DEGREES)
    }
}

pub(crate) fn lanes_to_value(lanes: &[i32]) -> Value {
    match lanes {
        [lane] => Value::Int((*lane).into()),
        _ => Value::List(
            lanes
                .iter()
                .map(|lane| Value::Int((*lane).into()))
                .collect(),
        ),
    }
}

/// Lanes that `value` has no number for are left as they are.
pub(crate) fn value_to_lanes(value: &Value, lanes: &mut [i32]) {
    let items = match value {
        Value::List(items) => items,
        single => std::slice::from_ref(single),
    };
    for (item, lane) in items.iter().zip(lanes) {
        if let Value::Int(number) = item {
            *lane = *number as i32;
        }
    }
}

/// A standard type, of any size.
trait Valued: Sized + PartialEq + 'static {
    fn to_value(&self, precision: f32) -> Option<Value>;
    fn from_value(value: &Value, precision: f32) -> Option<Self>;
}

impl<T: Laned> Valued for T {
    fn to_value(&self, precision: f32) -> Option<Value> {
        let lanes = &mut [0; MAX_LANES][..T::COUNT];
        self.read(precision, lanes)?;
        Some(lanes_to_value(lanes))
    }

    fn from_value(value: &Value, precision: f32) -> Option<Self> {
        let lanes = &mut [0; MAX_LANES][..T::COUNT];
        value_to_lanes(value, lanes);
        Some(T::build(lanes, precision))
    }
}

impl Valued for String {
    fn to_value(&self, _: f32) -> Option<Value> {
        Some(Value::Bytes(self.clone().into_bytes()))
    }

    fn from_value(value: &Value, _: f32) -> Option<Self> {
        match value {
            Value::Bytes(bytes) => String::from_utf8(bytes.clone()).ok(),
            _ => None,
        }
    }
}

impl<T: Valued> Valued for Option<T> {
    fn to_value(&self, precision: f32) -> Option<Value> {
        self.as_ref()
            .map_or(Some(Value::Unit), |inner| inner.to_value(precision))
    }

    fn from_value(value: &Value, precision: f32) -> Option<Self> {
        match value {
            Value::Unit => Some(None),
            _ => T::from_value(value, precision).map(Some),
        }
    }
}

impl<T: Valued> Valued for Vec<T> {
    fn to_value(&self, precision: f32) -> Option<Value> {
        self.iter()
            .map(|item| item.to_value(precision))
            .collect::<Option<_>>()
            .map(Value::List)
    }

    fn from_value(value: &Value, precision: f32) -> Option<Self> {
        match value {
            Value::List(items) => items
                .iter()
                .map(|item| T::from_value(item, precision))
                .collect(),
            _ => None,
        }
    }
}

/// One type's conversions, with the type erased.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    /// Describes the type, for comparing builds.
    pub(super) shape: fn() -> String,
    pub(super) same: fn(&dyn Any, &dyn Any) -> bool,
    pub(super) to_value: fn(&dyn Any, f32) -> Option<Value>,
    pub(super) set_value: fn(&mut dyn Any, &Value, f32) -> Option<()>,
    pub(super) lanes: Option<LaneCodec>,
    /// A type of the game's own, whose name does not show what it holds.
    pub(super) opaque: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LaneCodec {
    pub(super) count: usize,
    pub(super) kind: LaneKind,
    pub(super) read: fn(&dyn Any, f32, &mut [i32]) -> Option<()>,
    pub(super) write: fn(&mut dyn Any, &[i32], f32) -> Option<()>,
}

/// A standard type's name with its parameters, and without modules: `Vec<NetId>`.
fn plain_name<T>() -> String {
    let words = std::any::type_name::<T>().split_inclusive(['<', ',']);
    words.filter_map(|word| word.rsplit("::").next()).collect()
}

fn same<T: PartialEq + 'static>(a: &dyn Any, b: &dyn Any) -> bool {
    a.downcast_ref::<T>() == b.downcast_ref::<T>()
}

fn set<T: 'static>(field: &mut dyn Any, value: T) -> Option<()> {
    *field.downcast_mut()? = value;
    Some(())
}

/// The types that can be observed.
#[derive(Clone, Default)]
pub(crate) struct Codecs(FxHashMap<TypeId, Codec>);

impl Codecs {
    pub(crate) fn standard() -> Self {
        let mut codecs = Self::default();
        macro_rules! add {
            ($($type:ty),*) => { $(codecs.add_laned::<$type>();)* };
        }
        add!(
            bool, u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, f32, f64
        );
        add!(SVector<f32, 2>, SVector<f32, 3>, SVector<f32, 4>, UnitQuaternion<f32>, Color);
        add!(NetId, NetRef, PlayerId, Timer);
        codecs.add_standard::<String>(None);
        codecs
    }

    pub(super) fn get(&self, type_id: TypeId) -> Option<Codec> {
        self.0.get(&type_id).copied()
    }

    pub(crate) fn add_with_collections<T: Serialize + DeserializeOwned + PartialEq + 'static>(
        &mut self,
    ) {
        self.add_serde::<T>();
        self.add_serde::<Option<T>>();
        self.add_serde::<Vec<T>>();
    }

    fn add_serde<T: Serialize + DeserializeOwned + PartialEq + 'static>(&mut self) {
        self.0.entry(TypeId::of::<T>()).or_insert(Codec {
            shape: shape::of::<T>,
            same: same::<T>,
            to_value: |field, precision| tree::to_value(field.downcast_ref::<T>()?, precision),
            set_value: |field, value, precision| {
                set(field, tree::from_value::<T>(value, precision)?)
            },
            lanes: None,
            opaque: true,
        });
    }

    fn add_laned<T: Laned>(&mut self) {
        self.add_standard::<T>(Some(LaneCodec {
            count: T::COUNT,
            kind: T::KIND,
            read: |field, precision, lanes| field.downcast_ref::<T>()?.read(precision, lanes),
            write: |field, lanes, precision| set(field, T::build(lanes, precision)),
        }));
    }

    fn add_standard<T: Valued>(&mut self, lanes: Option<LaneCodec>) {
        self.add_valued::<T>(lanes);
        self.add_valued::<Option<T>>(None);
        self.add_valued::<Vec<T>>(None);
    }

    fn add_valued<T: Valued>(&mut self, lanes: Option<LaneCodec>) {
        let codec = Codec {
            shape: plain_name::<T>,
            same: same::<T>,
            to_value: |field, precision| field.downcast_ref::<T>()?.to_value(precision),
            set_value: |field, value, precision| set(field, T::from_value(value, precision)?),
            lanes,
            opaque: false,
        };
        self.0.insert(TypeId::of::<T>(), codec);
    }
}
