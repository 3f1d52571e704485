use fyrox_naia::prelude::*;

#[net_input]
pub struct Orders {
    drive: Axis,
    steer: Axis,
    aim: Axis,
    fire: bool,
}

pub struct Damage(pub u32);

#[net_script("0f6d3c52-8b1e-4a77-9c40-5e2a7d91b3c9")]
pub struct Tank {
    pub turret: InheritableVariable<Handle<Node>>,
    pub shell: Prefab,
    #[net]
    pub health: InheritableVariable<u32>,
    #[net(owner)]
    reload: Timer,
}

#[net_script]
impl NetScript for Tank {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Orders {
        controls.into()
    }

    fn tick(&mut self, orders: &Orders, ctx: &mut NetContext) -> GameResult {
        ctx.drive(ctx.pose().forward() * *orders.drive * 5.0, 20.0);
        ctx.set_spin(Vector3::y() * *orders.steer * 2.0);
        ctx.turn(*self.turret, Vector3::y(), *orders.aim * ctx.dt(), ..)?;
        if orders.fire && ctx.cooldown(&mut self.reload, 0.5) {
            let muzzle = ctx.node_pose(*self.turret) * Pose::from(Vector3::z() * 2.0);
            let shell = Spawn::at(muzzle).speed(30.0).owner(ctx.owner());
            ctx.spawn(&self.shell, shell)?;
        }
        Ok(())
    }

    #[on_message]
    fn hit(&mut self, damage: &Damage, ctx: &mut NetContext) {
        *self.health = self.health.saturating_sub(damage.0);
        if *self.health == 0 {
            ctx.despawn();
        }
    }
}

#[net_script("0f6d3c52-8b1e-4a77-9c40-5e2a7d91b3ca")]
pub struct Shell;

#[net_script]
impl NetScript for Shell {
    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        if ctx.despawn() {
            ctx.send(collision.other, Damage(25))?;
        }
        Ok(())
    }
}
