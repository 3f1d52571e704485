//! The world that naia asks for. It is always empty, since the guard lets no entity data in.

use naia_shared::{
    ComponentFieldUpdate, ComponentKind as Kind, ComponentKinds as Kinds, ComponentUpdate,
    EntityAndGlobalEntityConverter as Global, GlobalWorldManagerType as Manager,
    LocalEntityAndGlobalEntityConverter as Local, ReplicaDynMutWrapper, ReplicaDynRefWrapper,
    ReplicaMutWrapper, ReplicaRefWrapper, Replicate, ReplicatedComponent as Component, SerdeErr,
    WorldMutType, WorldRefType,
};

pub(super) struct NoWorld;

#[rustfmt::skip]
impl WorldRefType<()> for NoWorld {
    fn has_entity(&self, _: &()) -> bool { false }
    fn entities(&self) -> Vec<()> { Vec::new() }
    fn has_component<R: Component>(&self, _: &()) -> bool { false }
    fn has_component_of_kind(&self, _: &(), _: &Kind) -> bool { false }
    fn component<R: Component>(&self, _: &()) -> Option<ReplicaRefWrapper<'_, R>> { None }
    fn component_of_kind(&self, _: &(), _: &Kind) -> Option<ReplicaDynRefWrapper<'_>> { None }
}

#[rustfmt::skip]
impl WorldMutType<()> for NoWorld {
    fn spawn_entity(&mut self) {}
    fn local_duplicate_entity(&mut self, _: &()) {}
    fn local_duplicate_components(&mut self, _: &(), _: &()) {}
    fn despawn_entity(&mut self, _: &()) {}
    fn component_kinds(&mut self, _: &()) -> Vec<Kind> { Vec::new() }
    fn component_mut<R: Component>(&mut self, _: &()) -> Option<ReplicaMutWrapper<'_, R>> { None }
    fn component_mut_of_kind(&mut self, _: &(), _: &Kind) -> Option<ReplicaDynMutWrapper<'_>> { None }
    fn component_apply_update(&mut self, _: &dyn Local, _: &(), _: &Kind, _: ComponentUpdate)
        -> Result<(), SerdeErr> { Err(SerdeErr) }
    fn component_apply_field_update(&mut self, _: &dyn Local, _: &(), _: &Kind, _: ComponentFieldUpdate)
        -> Result<(), SerdeErr> { Err(SerdeErr) }
    fn mirror_entities(&mut self, _: &(), _: &()) {}
    fn mirror_components(&mut self, _: &(), _: &(), _: &Kind) {}
    fn insert_component<R: Component>(&mut self, _: &(), _: R) {}
    fn insert_boxed_component(&mut self, _: &(), _: Box<dyn Replicate>) {}
    fn remove_component<R: Component>(&mut self, _: &()) -> Option<R> { None }
    fn remove_component_of_kind(&mut self, _: &(), _: &Kind) -> Option<Box<dyn Replicate>> { None }
    fn entity_publish(&mut self, _: &Kinds, _: &dyn Global<()>, _: &dyn Manager, _: &()) {}
    fn component_publish(&mut self, _: &Kinds, _: &dyn Global<()>, _: &dyn Manager, _: &(), _: &Kind) {}
    fn entity_unpublish(&mut self, _: &()) {}
    fn component_unpublish(&mut self, _: &(), _: &Kind) {}
    fn entity_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<()>, _: &dyn Manager, _: &()) {}
    fn component_enable_delegation(&mut self, _: &Kinds, _: &dyn Global<()>, _: &dyn Manager, _: &(), _: &Kind) {}
    fn entity_disable_delegation(&mut self, _: &()) {}
    fn component_disable_delegation(&mut self, _: &(), _: &Kind) {}
}
