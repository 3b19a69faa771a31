#![cfg_attr(fuzzing, no_main)]

elenchos_fuzz::target!(elenchos_fuzz::requirements::run);
