//! The least world that naia can replicate: each entity has at most a pose.

use super::NetPose;
use naia_shared::{
    ComponentFieldUpdate, ComponentKind as Kind, ComponentKinds as Kinds, ComponentUpdate,
    EntityAndGlobalEntityConverter as Global, GlobalWorldManagerType as Manager,
    LocalEntityAndGlobalEntityConverter as Local, ReplicaDynMutTrait, ReplicaDynMutWrapper,
    ReplicaDynRefTrait, ReplicaDynRefWrapper, ReplicaMutWrapper, ReplicaRefWrapper, Replicate,
    ReplicatedComponent as Component, SerdeErr, WorldMutType, WorldRefType,
};

#[derive(Default)]
pub(super) struct World(pub(super) Vec<Option<NetPose>>);

struct Lent<T>(T);

impl<T: std::ops::Deref<Target = NetPose>> ReplicaDynRefTrait for Lent<T> {
    fn to_dyn_ref(&self) -> &dyn Replicate {
        &*self.0
    }
}

impl ReplicaDynMutTrait for Lent<&mut NetPose> {
    fn to_dyn_mut(&mut self) -> &mut dyn Replicate {
        self.0
    }
}

#[rustfmt::skip]
impl WorldRefType<usize> for &mut World {
    fn has_entity(&self, entity: &usize) -> bool { *entity < self.0.len() }
    fn entities(&self) -> Vec<usize> { (0..self.0.len()).collect() }
    fn has_component<R: Component>(&self, entity: &usize) -> bool { self.0[*entity].is_some() }
    fn has_component_of_kind(&self, entity: &usize, _: &Kind) -> bool { self.0[*entity].is_some() }
    fn component<R: Component>(&self, _: &usize) -> Option<ReplicaRefWrapper<'_, R>> { unreachable!() }
    fn component_of_kind(&self, entity: &usize, _: &Kind) -> Option<ReplicaDynRefWrapper<'_>> {
        self.0[*entity].as_ref().map(|pose| ReplicaDynRefWrapper::new(Lent(pose)))
    }
}

// The benchmark only spawns and updates.
#[rustfmt::skip]
impl WorldMutType<usize> for &mut World {
    fn spawn_entity(&mut self) -> usize {
        self.0.push(None);
        self.0.len() - 1
    }
    fn insert_component<R: Component>(&mut self, entity: &usize, pose: R) { self.insert_boxed_component(entity, Box::new(pose)) }
    fn insert_boxed_component(&mut self, entity: &usize, pose: Box<dyn Replicate>) {
        self.0[*entity] = Some(*pose.to_boxed_any().downcast().unwrap());
    }
    fn component_mut_of_kind(&mut self, entity: &usize, _: &Kind) -> Option<ReplicaDynMutWrapper<'_>> {
        self.0[*entity].as_mut().map(|pose| ReplicaDynMutWrapper::new(Lent(pose)))
    }
    fn component_apply_update(&mut self, local: &dyn Local, entity: &usize, _: &Kind, update: ComponentUpdate) -> Result<(), SerdeErr> {
        self.0[*entity].as_mut().unwrap().read_apply_update(local, update)
    }
    fn component_kinds(&mut self, entity: &usize) -> Vec<Kind> { self.0[*entity].iter().map(Replicate::kind).collect() }

    fn component_mut<R: Component>(&mut self, _: &usize) -> Option<ReplicaMutWrapper<'_, R>> { unreachable!() }
    fn component_apply_field_update(&mut self, _: &dyn Local, _: &usize, _: &Kind, _: ComponentFieldUpdate) -> Result<(), SerdeErr> { unreachable!() }
    fn local_duplicate_entity(&mut self, _: &usize) -> usize { unreachable!() }
    fn local_duplicate_components(&mut self, _: &usize, _: &usize) { unreachable!() }
    fn despawn_entity(&mut self, _: &usize) { unreachable!() }
    fn mirror_entities(&mut self, _: &usize, _: &usize) { unreachable!() }
    fn mirror_components(&mut self, _: &usize, _: &usize, _: &Kind) { unreachable!() }
    fn remove_component<R: Component>(&mut self, _: &usize) -> Option<R> { unreachable!() }
    fn remove_component_of_kind(&mut self, _: &usize, _: &Kind) -> Option<Box<dyn Replicate>> { unreachable!() }
    fn entity_publish(&mut self, _: &Kinds, _: &dyn Global<usize>, _: &dyn Manager, _: &usize) { unreachable!() }
    fn component_publish(&mut self, _: &Kinds, _: &dyn Global<usize>, _: &dyn Manager, _: &usize, _: &Kind) { unreachable!() }
    fn entity_unpublish(&mut self, _: &usize) { unreachable!() }
    fn component_unpublish(&mut self, _: &usize, _: &Kind) { unreachable!() }
    fn entity_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<usize>, _: &dyn Manager, _: &usize) { unreachable!() }
    fn component_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<usize>, _: &dyn Manager, _: &usize, _: &Kind) { unreachable!() }
    fn entity_disable_delegation(&mut self, _: &usize) { unreachable!() }
    fn component_disable_delegation(&mut self, _: &usize, _: &Kind) { unreachable!() }
}
