//! The parts of Fyrox's state that it offers through reflection alone.

use fyrox::{
    core::{
        algebra::Matrix4,
        reflect::Reflect,
        variable::{InheritableVariable, VariableFlags},
    },
    scene::{
        base::Base,
        graph::{Graph, NodePool},
        rigidbody::{RigidBody, RigidBodyMassPropertiesType},
    },
};
use std::cell::Cell;

fn with_field<T: 'static>(owner: &dyn Reflect, name: &str, mut visit: impl FnMut(&T)) {
    owner.fields_ref(&mut |fields| {
        // From the end, where the fields that each step needs are.
        let field = fields.iter().rfind(|field| field.name == name);
        match field.and_then(|field| field.value.field_value_as_any_ref().downcast_ref()) {
            Some(value) => visit(value),
            None => debug_assert!(false, "Fyrox no longer has the field `{name}`"),
        }
    });
}

/// Lends the graph's nodes in the form that a node's `sync_native` takes.
pub(super) fn with_pool(graph: &Graph, visit: impl FnMut(&NodePool)) {
    with_field(graph, "pool", visit);
}

/// Sets the cached global transform of one node, and tells nobody.
pub(super) fn set_global_transform(node: &Base, matrix: Matrix4<f32>) {
    with_field(node, "global_transform", |cache: &Cell<Matrix4<f32>>| {
        cache.set(matrix)
    });
}

/// Sets or clears the flag by which Fyrox knows that rapier has yet to hear of a property.
pub(super) fn set_needs_sync(owner: &mut dyn Reflect, name: &str, needed: bool) {
    owner.field_mut(name, &mut |field| {
        let Some(field) = field else {
            return;
        };
        field.as_inheritable_variable_mut(&mut |variable| {
            if let Some(variable) = variable {
                let mut flags = variable.flags();
                flags.set(VariableFlags::NEED_SYNC, needed);
                variable.set_flags(flags);
            }
        });
    });
}

pub(super) fn mass_properties_need_sync(body: &RigidBody) -> bool {
    let mut needed = false;
    with_field(
        body,
        "mass_properties_type",
        |variable: &InheritableVariable<RigidBodyMassPropertiesType>| needed = variable.need_sync(),
    );
    needed
}
