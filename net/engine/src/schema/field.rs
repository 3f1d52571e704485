//! Finding, reading and writing scripts' fields by reflection.

use super::codec::{Codec, Codecs};
use crate::api::{Audience, Timer};
use fyrox::{core::reflect::prelude::*, scene::node::Node};
use fyrox_naia_core::state::{LaneKind, Value};
use std::any::Any;

/// A field that reflection finds in a script. Structs that have no codec are opened up.
pub(crate) struct Found {
    /// Such as `Tank.ammo.shells`.
    pub(crate) path: String,
    pub(crate) type_name: &'static str,
    /// From a `net` tag on the field or on a struct that holds it.
    pub(crate) tag: Option<Audience>,
    pub(crate) step: Option<f32>,
    pub(crate) codec: Option<Codec>,
    script: usize,
    indices: Vec<usize>,
}

pub(crate) fn list_fields(codecs: &Codecs, node: &Node) -> Vec<Found> {
    let mut found = Vec::new();
    for index in 0..node.script_count() {
        let Some(script) = node.script(index) else {
            continue;
        };
        // The library's own components hold settings, not state.
        if Reflect::type_name(script).starts_with("fyrox_naia::") {
            continue;
        }
        let top = Found {
            path: short_name(Reflect::type_name(script)).to_owned(),
            type_name: Reflect::type_name(script),
            tag: None,
            step: None,
            codec: None,
            script: index,
            indices: Vec::new(),
        };
        open(codecs, script, &top, &mut found);
    }
    found
}

fn open(codecs: &Codecs, holder: &dyn Reflect, parent: &Found, found: &mut Vec<Found>) {
    holder.fields_ref(&mut |fields| {
        for (index, field) in fields.iter().enumerate() {
            let value = unwrapped(field);
            let mut codec = None;
            value.as_any(&mut |any| codec = codecs.get(any.type_id()));
            let tag = match field.tag {
                "net" => Some(Audience::Everyone),
                "net.owner" => Some(Audience::OwnerOnly),
                "net.next_host" => Some(Audience::NextHost),
                "net.local" => None,
                _ => parent.tag,
            };
            let this = Found {
                path: format!("{}.{}", parent.path, field.name),
                type_name: value.type_name(),
                tag,
                step: field.step.map(|step| step as f32).or(parent.step),
                codec,
                script: parent.script,
                indices: [&parent.indices[..], &[index]].concat(),
            };
            if codec.is_none() && is_struct(value) {
                open(codecs, value, &this, found);
            } else {
                found.push(this);
            }
        }
    });
}

fn unwrapped<'a>(field: &FieldRef<'a, '_>) -> &'a dyn Reflect {
    field.value.field_value_as_reflect()
}

/// An enum shows its current variant's fields, named `Variant@field`, and cannot be switched by
/// reflection. Fyrox's own structs, such as handles and resources, mean nothing on another machine.
fn is_struct(value: &dyn Reflect) -> bool {
    let mut plain = false;
    value.fields_ref(&mut |fields| {
        plain = !fields.is_empty() && fields.iter().all(|field| !field.name.contains('@'))
    });
    plain
        && !["fyrox_core::", "fyrox_impl::", "fyrox_resource::"]
            .iter()
            .any(|own| value.type_name().starts_with(own))
}

pub(crate) struct FieldPart {
    /// Among the node's scripts.
    pub(crate) script: usize,
    /// Among the object's watches.
    pub(crate) watch: usize,
    /// Within the script, such as `ammo.shells`.
    pub(crate) name: String,
    /// Whether its type can name another object.
    pub(super) may_refer: bool,
    may_hold_timer: bool,
    pub(super) precision: f32,
    indices: Vec<usize>,
    codec: Codec,
}

/// A field's value when scripts last heard of it.
pub(crate) struct Watch {
    value: Box<dyn Reflect>,
    quantised: Value,
}

impl Watch {
    pub(crate) fn value(&self) -> &dyn Any {
        self.value.as_any_raw()
    }
}

impl FieldPart {
    pub(super) fn new(found: &Found, precision: f32, watch: usize) -> Option<Self> {
        let name = found.path.split_once('.')?.1.to_owned();
        let codec = found.codec?;
        let may_hold = |name: &str| codec.opaque || found.type_name.contains(name);
        Some(Self {
            may_refer: may_hold("NetRef") || may_hold("NetId"),
            may_hold_timer: may_hold("Timer"),
            script: found.script,
            watch,
            name,
            precision,
            indices: found.indices.clone(),
            codec,
        })
    }

    pub(super) fn shape(&self) -> String {
        (self.codec.shape)()
    }

    /// Empty for a field that travels as a value tree.
    pub(super) fn lane_kinds(&self) -> Vec<LaneKind> {
        self.codec
            .lanes
            .map(|lanes| vec![lanes.kind; lanes.count])
            .unwrap_or_default()
    }

    pub(crate) fn read_lanes(&self, node: &Node, lanes: &mut [i32]) -> Option<()> {
        self.visit(node, |field| {
            (self.codec.lanes?.read)(field.as_any_raw(), self.precision, lanes)
        })
    }

    /// Brings `slot` up to date, and says whether that changed it.
    pub(crate) fn read_value(
        &self,
        node: &Node,
        watch: Option<&Watch>,
        slot: &mut Value,
    ) -> Option<bool> {
        self.visit(node, |field| {
            // Comparing a large value is much cheaper than encoding it.
            if watch.is_some_and(|watch| {
                (self.codec.same)(field.as_any_raw(), watch.value()) && watch.quantised == *slot
            }) {
                return Some(false);
            }
            let value = (self.codec.to_value)(field.as_any_raw(), self.precision)?;
            Some(std::mem::replace(slot, value) != *slot)
        })
    }

    pub(crate) fn write_lanes(&self, node: &mut Node, lanes: &[i32]) -> Option<()> {
        self.visit_mut(node, |field| {
            (self.codec.lanes?.write)(field.as_any_raw_mut(), lanes, self.precision)
        })
    }

    pub(crate) fn write_value(&self, node: &mut Node, value: &Value) -> Option<()> {
        self.visit_mut(node, |field| {
            (self.codec.set_value)(field.as_any_raw_mut(), value, self.precision)
        })
    }

    /// Tells the timers in the field whether their object is in this peer's present.
    pub(crate) fn set_timers_present(&self, node: &mut Node, present: bool) {
        if !self.may_hold_timer {
            return;
        }
        let mut set = |value: &mut dyn Reflect| {
            if let Some(timer) = value.as_any_raw_mut().downcast_mut::<Timer>() {
                timer.1 = present;
            }
        };
        self.visit_mut(node, |field| {
            field.apply_recursively_mut(&mut set, &[]);
            Some(())
        });
    }

    /// A new watch, if the field differs from `known` by at least its precision.
    pub(crate) fn changed(&self, node: &Node, known: Option<&Watch>) -> Option<Watch> {
        self.visit(node, |field| {
            if known.is_some_and(|known| (self.codec.same)(field.as_any_raw(), known.value())) {
                return None;
            }
            let quantised = (self.codec.to_value)(field.as_any_raw(), self.precision)?;
            if known.is_some_and(|known| known.quantised == quantised) {
                return None;
            }
            Some(Watch {
                value: field.try_clone_box()?,
                quantised,
            })
        })
    }

    pub(crate) fn print(&self, node: &Node) -> Option<String> {
        self.visit(node, |field| Some(format!("{field:?}")))
    }

    fn visit<R>(&self, node: &Node, mut run: impl FnMut(&dyn Reflect) -> Option<R>) -> Option<R> {
        fn descend(holder: &dyn Reflect, indices: &[usize], run: &mut dyn FnMut(&dyn Reflect)) {
            match indices.split_first() {
                None => holder.as_reflect(run),
                Some((index, rest)) => holder.fields_ref(&mut |fields| {
                    if let Some(field) = fields.get(*index) {
                        descend(unwrapped(field), rest, run);
                    }
                }),
            }
        }
        let mut result = None;
        descend(node.script(self.script)?, &self.indices, &mut |field| {
            result = run(field)
        });
        result
    }

    fn visit_mut(
        &self,
        node: &mut Node,
        mut run: impl FnMut(&mut dyn Reflect) -> Option<()>,
    ) -> Option<()> {
        fn descend(
            holder: &mut dyn Reflect,
            indices: &[usize],
            run: &mut dyn FnMut(&mut dyn Reflect),
        ) {
            match indices.split_first() {
                None => holder.as_reflect_mut(run),
                Some((index, rest)) => holder.fields_mut(&mut |fields| {
                    if let Some(field) = fields.get_mut(*index) {
                        descend(field.value.field_value_as_reflect_mut(), rest, run);
                    }
                }),
            }
        }
        let mut result = None;
        descend(node.script_mut(self.script)?, &self.indices, &mut |field| {
            result = run(field)
        });
        result
    }
}

/// A type's name without modules or parameters, so that moving it does not break compatibility.
pub(crate) fn short_name(type_name: &str) -> &str {
    let outer = type_name.split(['<', ',', ';']).next().unwrap_or(type_name);
    outer.rsplit("::").next().unwrap_or(outer)
}
