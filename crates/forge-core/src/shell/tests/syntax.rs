//! Bash's own syntax: what redirects, what is only text, and what a path comes to.

use super::{check, writes};

#[test]
fn redirections() {
    check(
        "redirections",
        writes,
        r#"
$ echo x > a; echo x >>b; echo x >|c; echo x &>d; echo x 2>e; : <>f; echo x &>>g; echo x >&h
$ exec 3>log; echo x >&3; exec 3>&-
$ ls 2>&1 >/dev/null; echo x >/dev/stderr; echo x 1>&2
$ >first echo a2>second
$ echo x > "a b"; echo x > 'c d'; echo x > e\ f; echo x > $'g\x41\101'; echo x > é"ü"
$ echo x \
  > src/ne\
w.rs # > comment
$ echo a#b > hash; echo $# ${#HOME} > count
$ { echo a; echo b; } > group; (echo a) > sub; while false; do :; done > loop
$ echo "a > b" 'c > d' e \> f; cat < README.md; cat <<< "a > b"
$ [[ a > b && ( c < d ) ]] || (( 1 > 2 )) || echo $(( (3 > 2) >> 1 ))
$ [ a > b ]
$ for ((i = 1; i > 0; i--)); do echo > counted; done
$ echo x > {a,b}
"#,
    );
}

#[test]
fn compound_commands() {
    check(
        "compound_commands",
        writes,
        r#"
$ true && touch a; false || touch b; echo | tee c |& tee d & wait
$ if true; then touch a; elif false; then touch b; else touch c; fi
$ case x in (a|b) touch a;; x) touch x;& *) touch y; esac; touch after
$ echo "$(case x in x) touch inner;; esac)" > outer
$ save() { echo x > "src/$1"; }; save one.rs; save two.rs
$ function all { for f; do touch "$f"; done; }; all a "b c"
$ unused() { rm -rf src; }
$ echo "$(touch a)" `touch b` "`touch c`" '$(touch no)' ${X:-$(touch d)}
$ diff <(echo > a) <(sort README.md); echo x | tee >(cat > b) >/dev/null; wait
$ ! time { touch a; }; ((touch b); touch c)
$ echo if then fi done } > words
$ trap 'rm -f notes.txt' EXIT
"#,
    );
}

#[test]
fn heredocs() {
    check(
        "heredocs",
        writes,
        r#"
$ cat > src/new.rs <<'EOF'
fn main() { a > b; } // don't $(touch no)
EOF
touch after
$ cat <<EOF | tee a
rm -rf src > b \$(touch no) $(touch yes)
EOF
$ cat <<A > a; cat <<-"B" > b
> no
A
	`touch no`
	B
touch c
$ git commit --allow-empty -m "$(cat <<'EOF'
Don't write > src/a.rs (really :)

1) rm "x
EOF
)" && touch after
$ echo "$(cat <<'EOF'
it's > here
EOF)" > after
$ bash <<'EOF'
cd src; touch new.rs
EOF
touch top
$ cat <<EOF | sh -s one
touch \$1
EOF
$ sh <<< 'touch a'; echo 'touch b' | bash; bash README.md <<< 'touch no'
"#,
    );
}

#[test]
fn folders() {
    check(
        "folders",
        writes,
        r#"
$ cd src && touch a; cd net; touch b; cd ../..; touch c
$ (cd src; touch a); touch b; cd docs | true; touch c; echo $(cd src); touch d
$ cd src & touch a
$ { cd src; touch a; } > log; touch b
$ pushd src >/dev/null; touch a; popd; touch b; cd docs; cd -; touch c
$ cd src || exit 1; touch ../a
$ cd; touch a ~/b; cd /app; touch "$HOME/c" '~d'
$ cd src; touch "$PWD/a" "$(pwd)/b" "$(git rev-parse --show-toplevel)/c"
$ for d in src docs; do cd $d; touch a; cd ..; done
"#,
    );
}

#[test]
fn expansions() {
    check(
        "expansions",
        writes,
        r#"
$ d=src f="$d/new.rs"; echo > $f; export g=${d}/g.rs; touch "$g"
$ two="a b"; touch $two "$two"
$ f=outer; f=inner touch $f; (f=sub); touch $f.2; f=child sh -c 'touch $f'
$ touch "${UNSET:-docs}/a"; f=src/a.rs; touch ${f%.rs}.py ${f##*/} ${f%%/*}.x ${f#s}
$ files=(a "b c"); for f in "${files[@]}"; do touch "$f"; done
$ touch src/{x,y{1,2}}.rs n{08..10} {a..b} {lone} '{p,q}'
$ cp README.md{,.bak}
$ rm src/*.rs */guid?.md
$ rm src/[!a].rs *.none; rm -f *
$ touch 'src/*.rs' src/[id].tsx
$ for f in src/*.rs; do mv "$f" "$(dirname "$f")/$(basename "$f" .rs).txt"; done
$ for d in */; do touch "${d}index"; done
$ touch made.log; rm *.log
$ mkdir -p a/b && cd $_ && touch c
$ ls src/*.rs | xargs rm; for f in $(ls *.md); do echo >> $f; done
$ set -- a b; touch "$2"
"#,
    );
}

#[test]
fn unknown_paths_are_left_out() {
    check(
        "unknown_paths",
        writes,
        r#"
$ echo > $OUT; echo > "$DIR/a.rs"; echo > $name.rs; echo > src/$name; echo > src/$dir/a.rs
$ echo > src/$name.rs; echo > "docs/run-$(date +%s).md"; cp "$x.rs" src/
$ t=$(mktemp); echo > "$t"; echo > "$t.bak"; mv "$t" src/a.rs
$ cd "$(mktemp -d)" && touch a /app/b; cd /app; touch c
$ if [ -d src ]; then cd src; touch a; else touch b; fi; touch c
$ f=a; test -e a || f=b; touch $f
$ f=a; while IFS= read -r f; do rm "$f"; done < notes.txt
$ f=a; touch ${f/a/b} ${#f} ${f:1} ~other/a !(a)
$ cp $FLAGS README.md copy.md
$ grep -rl x src | xargs sed -i s/x/y/; find . -mtime +1 -delete; find . ! -newer a -delete
"#,
    );
}

#[test]
fn commands_lose_their_wrappers() {
    let commands = |effects: &super::Effects| format!("{:?}", effects.commands);
    check(
        "commands",
        commands,
        r#"
$ A=1 env -u B C=2 sudo -u me timeout -s KILL 5 /usr/local/bin/forge force-advance --reason "a b"
$ cd x && bash -lc 'forge "$1" | head' _ accept; bash run.sh
$ echo "$(npx -y forge status)" $UNSET *.rs {a,b} ''
$ command -v forge; env; uv run --with x pytest -q; uv sync
$ find . -name x -exec forge adopt {} \; | xargs -n 1 forge why
$ echo 'forge adopt' # forge uninstall
"#,
    );
}

#[test]
fn text_is_followed_to_the_file_that_it_lands_in() {
    let texts = |command| {
        let texts = super::effects(command).texts.into_iter();
        Vec::from_iter(texts.map(|it| format!("{:?} {} {:?}", it.landing, it.path, it.text)))
    };
    assert_eq!(texts("cat > a <<'EOF'\n$x\nEOF"), [r#"Replace /app/a "$x\n""#]);
    assert_eq!(texts("echo $(date) 2> log >> a"), [r#"Append /app/a "_\n""#]);
    assert_eq!(texts("printf b | tee -a a > /dev/null"), [r#"Append /app/a "b""#]);
    assert_eq!(
        texts("{ echo -n 1 > a; cd src; echo -n 2; } > b"),
        [r#"Replace /app/a "1""#, r#"Replace /app/b "2""#]
    );
    assert_eq!(texts("echo 1 2> a; grep 1 a > b"), [""; 0]);
}
