//! Tests of `forge_gates::report`. The fixtures are trimmed output of the real runners.

mod reports {
    mod files;
    mod instrument;
    mod output;
    mod properties;
    mod support;
}
