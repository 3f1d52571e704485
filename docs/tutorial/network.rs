use fyrox_naia::prelude::*;

pub fn game() -> Game {
    Game::new("my_game")
        .script::<Walker>()
        .axis("steer", KeyCode::KeyD, KeyCode::KeyA)
        .axis("drive", KeyCode::KeyS, KeyCode::KeyW)
        .level("main", "data/scene.rgs")
}

/// Each field is filled from the game's action of the same name.
#[net_input]
pub struct Steps {
    steer: Axis,
    drive: Axis,
}

#[net_script("0f6d3c52-8b1e-4a77-9c40-5e2a7d91b3c8")]
pub struct Walker {
    /// In metres per second.
    pub speed: InheritableVariable<f32>,
}

#[net_script]
impl NetScript for Walker {
    // Runs on the player's own machine.
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Steps {
        controls.into()
    }

    // Runs on the server, and on the player's machine too if the prefab is predicted.
    fn tick(&mut self, steps: &Steps, ctx: &mut NetContext) {
        let direction = Vector3::new(*steps.steer, 0.0, *steps.drive).cap_magnitude(1.0);
        ctx.move_by(direction * *self.speed * ctx.dt());
    }
}
