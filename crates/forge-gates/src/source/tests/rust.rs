//! Rust's tests and assertions.

use super::{judge, render};

pub const SAMPLE: &str = r##"//! The file.
#[test]
fn first() { assert_eq!(f::<A, B>('}', r#"" }"#), 1, "why"); }
const X: u8 = 1; // Trails.
/// On the module.
#[cfg(test)]
mod tests {
    //! In the module.
    // Adrift.

    /// On it.
    #[tokio::test(flavor = "multi_thread")]
    // Between.
    pub async fn waits<'a>() -> Result<()> {
        /* In /* it. */ */
        let text = "// no comment";
        load(text).await?;
        Ok(())
    }
    #[cfg_attr(miri, ignore)]
    #[rstest]
    #[case(1)]
    fn cases(#[case] n: u8) { if f(n) > 1 { panic!("big") } }
    #[test_case(1 => 2)]
    fn doubles(n: u8) -> u8 { double(n) }
    #[test]
    #[should_panic]
    fn panics() { f(0); }
    #[test]
    #[should_panic]
    fn staged() { panic!("always") }
    #[test]
    fn returns() -> Result<()> { run() }
    #[cfg(any())]
    mod off { #[test] fn never() {} }
    proptest! {
        #[test]
        fn holds(n in 0..9u8) { prop_assert!(f(n) < 9); }
    }
    // #[test] fn gone() {}
}
"##;

#[test]
fn finds_tests_with_their_notes_and_markers() {
    insta::assert_snapshot!(render("src/lib.rs", SAMPLE), @r##"
    first
      # #[test]
      ! assert_eq!(f::<A, B>('}', r#"" }"#), 1, "why")
    tests > waits
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # /// On it. #[tokio::test(flavor = "multi_thread")]
      # // Between.
      # /* In /* it. */ */
      ! load(text).await?
    tests > cases [Skip]
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[cfg_attr(miri, ignore)] #[rstest] #[case(1)]
      ! if f(n) > 1 { panic!("big")
    tests > doubles
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[test_case(1 => 2)]
      ! #[test_case(1 => 2)]
    tests > panics
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[test] #[should_panic]
      ! #[should_panic]
    tests > staged: nothing
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[test] #[should_panic]
    tests > returns
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[test]
      ! run()
    tests > off > never [Skip]: nothing
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[cfg(any())]
      # #[test]
    tests > holds
      # /// On the module. #[cfg(test)]
      # //! In the module.
      # #[test]
      ! prop_assert!(f(n) < 9)
    "##);
}

#[test]
fn tells_assertions_from_their_look_alikes() {
    let file = "fn product() { load().unwrap(); }
        #[cfg(test)] mod tests {
            #[test] fn t() { BODY \n }
            fn outer() { inner() } fn inner() { outer(); assert!(f()) }
            fn check_nothing() { check_nothing() }
            macro_rules! same { ($a:expr) => { assert_eq!($a, 1) }; }
        }";
    let idle = [
        "",
        "println!(\"assert!(x)\"); dbg!(f());",
        "// assert!(f());",
        "assert!(true); assert!(!false, \"{}\", f()); assert_eq!(1, 1); assert_ne!(1, 2);",
        "assert_eq!(2 + 2, 4); assert_eq!(x.y, x.y); assert!(f() || true);",
        "let ok = true; assert!(ok);",
        "assert!(Some(1).is_some()); insta::assert_snapshot!(\"a\", @\"a\");",
        "return; assert!(f());",
        "if true { return; } assert!(f());",
        "if false { assert!(f()); }",
        "if 1 == 2 { panic!(); }",
        "Some(1).unwrap(); Ok::<u8, ()>(1).expect(\"ok\");",
        "let x = Some(1); x.unwrap();",
        "fn never() { assert!(f()); }",
        "let _ = std::panic::catch_unwind(|| assert!(f()));",
        "product(); check_nothing(); checkout();",
        "let valid = verify_token(t);",
    ];
    let asserting = [
        "assert_eq!(f(), f());",
        "let mut n = 0; bump(&mut n); assert_eq!(n, 0);",
        "if skip() { return; } assert!(f());",
        "let Some(x) = f() else { return }; assert!(x);",
        "match f() { None => return, Some(x) => assert!(x) }",
        "match f() { Ok(_) => {} Err(_) => assert!(false) }",
        "if let Point { x } = f() { assert!(x) }",
        "outer();",
        "cases.for_each(inner);",
        "same!(f());",
        "common::check_output(f());",
        "test_round_trip(\"a\");",
        "parse(\"a\").unwrap();",
        "let r = \"a\".parse::<u8>(); r.unwrap_err();",
        "cmd().assert().success();",
        "insta::assert_snapshot!(f(), @\"a\");",
        "expect![[\"a\"]].assert_eq(&f());",
        "assert!(matches!(f(), Some(1)));",
        "assert_eq!(format!(\"{x}\"), \"a\");",
        "fn assert_send<T: Send>() {} assert_send::<A>();",
    ];
    judge("src/lib.rs", file, &idle, &asserting);
}
