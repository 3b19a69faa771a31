//! What each fuzz target does with an input. Each `run` panics when a property does not hold.
//!
//! Internal to Elenchos: this API may change in any release.

pub mod devtools;
pub mod kane;
pub mod logic;
pub mod requirements;
pub mod results;
pub mod sentences;
pub mod test_file;

/// A libFuzzer target under `--cfg fuzzing`. Otherwise a program that runs the files which it is given.
#[macro_export]
macro_rules! target {
    ($run:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $run(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|input| _ = $run(&input)))
        }
    };
}

/// How far an input got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It was read, and gave a result that the properties are about.
    Result,
    Refusal,
}

impl Reach {
    fn of(has_result: bool) -> Self {
        if has_result { Self::Result } else { Self::Refusal }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// A seed that no longer gets through would leave its target fuzzing the first error.
    fn assert_seeds_get_through(target: &str, run: fn(&[u8]) -> Reach) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(target);
        for seed in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            assert_eq!(run(&fs::read(&seed).unwrap()), Reach::Result, "{}", seed.display());
        }
    }

    #[test]
    fn every_seed_gets_through_its_target() {
        assert_seeds_get_through("devtools", devtools::run);
        assert_seeds_get_through("kane", kane::run);
        assert_seeds_get_through("logic", logic::run);
        assert_seeds_get_through("requirements", requirements::run);
        assert_seeds_get_through("results", results::run);
        assert_seeds_get_through("sentences", sentences::run);
        assert_seeds_get_through("test_file", test_file::run);
    }
}
