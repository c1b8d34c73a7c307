base:
  Cargo.toml: |
    [package]
    name = "clamp-lib"
    [dependencies]
    serde-json = "1"
    md-5 = "0.10"
    random = {package = "rand", version = "0.9"}
    [target.'cfg(unix)'.dependencies]
    libc = "0.2"
  src/lib.rs: |
    mod gone; // phantom
    mod new;
    mod range;
    pub fn percent() {}
  src/gone.rs: "pub fn a() {}\n"
  src/range/mod.rs: "pub struct Range;\npub struct Lost;\n"
  src/untouched.rs: "use crate::range::Lost; // phantom\n"
change:
  src/gone.rs: null
  src/range/mod.rs: "pub struct Range;\n"
  src/new/child.rs: "pub struct Child;\n"
  src/new.rs: |
    mod child;
    mod absent; // phantom
    use std::fmt;
    use fmt::Display;
    use child::Child;
    use serde_json::Value;
    use {libc, md5::Md5, random::Rng};
    use fastclamp::Fast; // phantom
    use crate::{percent, range::Range};
    use crate::range::Span; // phantom
    use crate::nowhere::Thing; // phantom
    #[cfg(feature = "extra")]
    use extra::More;
    macro_rules! require_git { () => {} }
    pub(crate) use require_git;
  src/leftover.rs: "use fastclamp::Fast;\n"
  tests/new.rs: "use clamp_lib::percent;\n"
