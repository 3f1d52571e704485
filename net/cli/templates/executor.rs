fn main() -> std::process::ExitCode {
    my_game::fyrox_naia::run(my_game::game())
}
