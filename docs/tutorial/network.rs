use fyrox_naia::prelude::*;

pub fn game() -> Game {
    Game::new("my_game")
        .script::<Walker>()
        .level("main", "data/scene.rgs")
}

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0f6d3c52-8b1e-4a77-9c40-5e2a7d91b3c8")]
#[visit(optional)]
pub struct Walker {
    /// In metres per second.
    pub speed: InheritableVariable<f32>,
}

impl ScriptTrait for Walker {}

impl NetScript for Walker {
    /// Left and forward, each from -1 to 1.
    type Input = (f32, f32);

    // Runs on the player's own machine.
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> (f32, f32) {
        (
            controls.axis(KeyCode::KeyD, KeyCode::KeyA),
            controls.axis(KeyCode::KeyS, KeyCode::KeyW),
        )
    }

    // Runs on the server, and on the player's machine too if the prefab is predicted.
    fn tick(&mut self, &(left, forward): &(f32, f32), ctx: &mut NetContext) -> GameResult {
        // A client can send any numbers.
        let direction = Vector3::new(left, 0.0, forward).cap_magnitude(1.0);
        let step = direction * *self.speed * ctx.dt();
        let node = ctx.node();
        ctx.graph()[node].local_transform_mut().offset(step);
        Ok(())
    }
}
