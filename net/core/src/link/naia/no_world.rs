//! The world that naia asks for. It stores nothing: the guard lets no entity data in, and the
//! tests of naia's faults need only entities that are bare numbers.

use naia_shared::{
    ComponentFieldUpdate, ComponentKind as Kind, ComponentKinds as Kinds, ComponentUpdate,
    EntityAndGlobalEntityConverter as Global, GlobalWorldManagerType as Manager,
    LocalEntityAndGlobalEntityConverter as Local, ReplicaDynMutWrapper, ReplicaDynRefWrapper,
    ReplicaMutWrapper, ReplicaRefWrapper, Replicate, ReplicatedComponent as Component, SerdeErr,
    WorldMutType, WorldRefType,
};

pub(super) type Entity = u64;

pub(super) struct NoWorld;

#[rustfmt::skip]
impl WorldRefType<Entity> for NoWorld {
    fn has_entity(&self, _: &Entity) -> bool { true }
    fn entities(&self) -> Vec<Entity> { Vec::new() }
    fn has_component<R: Component>(&self, _: &Entity) -> bool { false }
    fn has_component_of_kind(&self, _: &Entity, _: &Kind) -> bool { false }
    fn component<R: Component>(&self, _: &Entity) -> Option<ReplicaRefWrapper<'_, R>> { None }
    fn component_of_kind(&self, _: &Entity, _: &Kind) -> Option<ReplicaDynRefWrapper<'_>> { None }
}

#[rustfmt::skip]
impl WorldMutType<Entity> for NoWorld {
    fn spawn_entity(&mut self) -> Entity { fastrand::u64(..) }
    fn local_duplicate_entity(&mut self, _: &Entity) -> Entity { self.spawn_entity() }
    fn local_duplicate_components(&mut self, _: &Entity, _: &Entity) {}
    fn despawn_entity(&mut self, _: &Entity) {}
    fn component_kinds(&mut self, _: &Entity) -> Vec<Kind> { Vec::new() }
    fn component_mut<R: Component>(&mut self, _: &Entity) -> Option<ReplicaMutWrapper<'_, R>> { None }
    fn component_mut_of_kind(&mut self, _: &Entity, _: &Kind) -> Option<ReplicaDynMutWrapper<'_>> { None }
    fn component_apply_update(&mut self, _: &dyn Local, _: &Entity, _: &Kind, _: ComponentUpdate)
        -> Result<(), SerdeErr> { Err(SerdeErr) }
    fn component_apply_field_update(&mut self, _: &dyn Local, _: &Entity, _: &Kind, _: ComponentFieldUpdate)
        -> Result<(), SerdeErr> { Err(SerdeErr) }
    fn mirror_entities(&mut self, _: &Entity, _: &Entity) {}
    fn mirror_components(&mut self, _: &Entity, _: &Entity, _: &Kind) {}
    fn insert_component<R: Component>(&mut self, _: &Entity, _: R) {}
    fn insert_boxed_component(&mut self, _: &Entity, _: Box<dyn Replicate>) {}
    fn remove_component<R: Component>(&mut self, _: &Entity) -> Option<R> { None }
    fn remove_component_of_kind(&mut self, _: &Entity, _: &Kind) -> Option<Box<dyn Replicate>> { None }
    fn entity_publish(&mut self, _: &Kinds, _: &dyn Global<Entity>, _: &dyn Manager, _: &Entity) {}
    fn component_publish(&mut self, _: &Kinds, _: &dyn Global<Entity>, _: &dyn Manager, _: &Entity, _: &Kind) {}
    fn entity_unpublish(&mut self, _: &Entity) {}
    fn component_unpublish(&mut self, _: &Entity, _: &Kind) {}
    fn entity_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<Entity>, _: &dyn Manager, _: &Entity) {}
    fn component_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<Entity>, _: &dyn Manager, _: &Entity, _: &Kind) {}
    fn entity_disable_delegation(&mut self, _: &Entity) {}
    fn component_disable_delegation(&mut self, _: &Entity, _: &Kind) {}
}
