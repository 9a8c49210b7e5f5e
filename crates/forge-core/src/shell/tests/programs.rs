//! The programs that write, and the many ways of only reading with them.

use super::{check, effects, rows, writes};

#[test]
fn wrappers() {
    check(
        "wrappers",
        writes,
        r#"
$ env A=1 nice -n 5 timeout 5 stdbuf -o L /usr/bin/touch a; command touch b; exec touch c
$ env -C src touch a; builtin cd docs; touch b
$ sh -c 'cd src; touch "$1"' sh a; bash -euo pipefail -c "touch b"; eval "cd docs;" touch c
$ echo a b | xargs touch; printf '%s\n' c 'd e' | xargs -I{} cp README.md docs/{}.md
$ find src -name '*.rs' -exec sed -i s/x/y/ {} +
$ find . -name .git -prune -o \( -iname 'readme*' -o -name '*.txt' \) -print0 | xargs -0 rm
$ find src -maxdepth 1 -type f ! -name a.rs -delete
$ find pipeline -type f -exec sh -c 'echo > "$0.new"' {} \;
$ find . -type d -name net -exec rm -rf {} +
$ rm $(find docs -path '*/g*')
"#,
    );
}

#[test]
fn files() {
    check(
        "files",
        writes,
        r#"
$ echo x | tee -a a b -- -c; touch -r README.md -d now d; truncate -s 0 notes.txt
$ dd if=README.md of=a bs=1; sort -k 1 -uo b README.md; sort --output=c README.md
$ rm -rf src/net docs/; rm -f pipeline README.md; unlink notes.txt
$ shred -n 1 README.md; shred -u notes.txt
$ cp README.md a; cp README.md notes.txt src; cp -t docs src/a.rs; cp src/a.rs ../out/
$ mkdir -p new/deep && cp README.md new && mv notes.txt new/deep
$ cp -r src lib; cp -a src/net docs; cp -R docs/. pipeline; cp src not-recursive
$ cp -r src/net fresh/; cp -rT src/net docs; cp --parents src/a.rs docs
$ cp -n README.md notes.txt; cp -n README.md a
$ rm -rf docs && cp -r src/net docs
$ mv src/a.rs src/z.rs; mv docs manual; mv -f ../out/x.rs src
$ ln -s ../README.md src; ln -sf README.md link; ln -s src/a.rs; ln -sfn docs current
$ install -m 644 README.md src; install -d bin; install -D notes.txt bin; install -D .env x/y
$ tar czf a.tgz src; tar -xzf a.tgz -C docs
$ tar cf - src | (cd docs && tar xf -)
"#,
    );
}

#[test]
fn editors() {
    check(
        "editors",
        writes,
        r#"
$ sed -i 's/x/y/' src/a.rs src/b.rs; sed -E -e s/x/y/ --in-place README.md
$ sed -i.bak -e s/x/y/ .env; sed -ni p notes.txt
$ perl -pi -e 's/x/y/' src/a.rs; perl -0777 -i.orig -pe 's/"/y/' src/b.rs
$ awk '$1 > 3 || /x|"/ { print $1, (2 > 1) > "a"; printf("%s", $1) >> out }' out=b README.md
$ awk -v out=b '{ print > out }' README.md
$ printf '%s\n' '$a' 'w no' . w q | ed -s README.md
$ ed -s README.md <<< $'1s/x/y/\nw copy\nq'
$ ex -s -c '%s/x/y/|wq' README.md; vim -es '+normal ix' +x notes.txt
"#,
    );
}

#[test]
fn git_and_patches() {
    check(
        "git_and_patches",
        writes,
        r#"
$ git rm -q README.md '*c.rs'; git -C src mv a.rs z.rs; git rm -r docs
$ git checkout -- src/a.rs; git checkout HEAD README.md; git checkout notes.txt
$ git restore -s HEAD src/a.rs docs; git restore --staged --worktree .env; git checkout .
$ git apply <<'EOF'
diff --git a/src/new.rs b/src/new.rs
new file mode 100644
--- /dev/null
+++ b/src/new.rs
@@ -0,0 +1,2 @@
+x
+y
diff --git a/notes.txt b/notes.txt
deleted file mode 100644
--- a/notes.txt
+++ /dev/null
@@ -1 +0,0 @@
-x
diff --git a/README.md b/INTRO.md
similarity index 100%
rename from README.md
rename to INTRO.md
EOF
$ patch -d src -p1 <<'EOF'
--- a/a.rs	2020-01-01
+++ b/a.rs	2020-01-01
@@ -1 +1 @@
-x
+y
EOF
$ patch README.md fix.diff; patch -d src -p1 < fix.diff; git -C docs apply fix.diff
"#,
    );
}

#[test]
fn inline_code() {
    check(
        "inline_code",
        writes,
        r#"
$ python3 -c "open('a', 'w').write('x'); open('b', mode='ab'); open('README.md').read()"
$ python3 - <<'EOF'
import os, shutil
from pathlib import Path
# open('comment', 'w'), isn't it
text = '''open('quoted', 'w') it's'''
p = Path('src') / 'a.rs'
p.write_text(p.read_text().replace('x', 'y'))
name = 'new'
with open(f'src/{name}.rs', 'w', encoding='utf8') as f:
    f.write('text')
Path("docs", name + ".md").open("a")
os.remove(os.path.join('src', 'b.rs'))
shutil.copy('README.md', 'docs')
os.chdir('pipeline')
Path('state.md').rename('old.md')
EOF
$ python3 -c "
p = 'README.md'
for p in map(str, []): open(p, 'w')
q = 'a' if 0 else '/dev/null'
open(q, 'w')"
$ node -e "const fs = require('fs'), p = 'a'; /'/.test(p); fs.writeFileSync(p, 'x'); fs.rmSync('.env')"
$ node <<'EOF'
const dir = "src"; // it's here
require("fs").promises.appendFile(`${dir}/a.rs`, "x");
require("fs").copyFileSync("README.md", require("path").join(dir, "b"));
EOF
$ perl -e 'my $p = "a"; open(my $f, ">", "$p.txt"); open F, ">>b" or die; unlink "notes.txt"'
"#,
    );
}

#[test]
fn programs_from_elsewhere() {
    check(
        "programs_from_elsewhere",
        writes,
        r#"
$ sed -i '' s/x/y/ a; sed -i .bak -e s/x/y/ b; gawk -i inplace '{ print }' n=1 c; sponge d
$ ruby -pi -e 'x' a; ruby -e 'p = "b"; File.write p, 1; File.open("c", "w") { }; File.delete("d")'
$ rsync -av src/ lib; rsync -a src/net docs; rsync README.md docs/; rsync -a src host:src
$ rsync -a --exclude net src/ lib; rsync -a host:src/ docs; rsync host:a.rs src
$ curl -fsSLo a https://example.com; curl -H 'A: b' -O https://example.com/x/b.js?v=1
$ wget -qO a https://example.com; wget -P src https://example.com/b.js
$ unzip -oq a.zip -d src; unzip a.zip
$ cargo new --lib --name x crates/x; cargo +nightly init; cd docs; go mod init example.com/x
$ npm create vite@latest web -- --template react; npx create-next-app@14 site; npm init -y
$ npx prettier@3 --write a.ts 'docs/*.md'; uv run black -l 99 b.py; python -m ruff format c.py
$ rustfmt --edition 2024 src/a.rs; gofmt -l -w a.go; sudo -u me tee b; poetry run isort c.py
$ sd x y a; sd -p x y b; yq -i .a=1 c.yaml; yq .a d.yaml; uv init --name x tool; uv add six
"#,
    );
}

#[test]
fn reading_is_never_writing() {
    let table = r#"
$ grep '>' README.md; grep -o x README.md; sed -n p README.md; sed -e 's/-i/x/' README.md
$ awk '$1 > 3' README.md; awk '{ if ($1 > "a") print $1; print ($2 > "b") }' README.md
$ awk '{ print } $1 > "a"' README.md; awk '{ print "a > b" | "cat" }' README.md
$ jq '.a > 1' README.md; sort -t o README.md; dd if=README.md; tee < README.md
$ python3 -c "print(open('README.md').read().replace('a', 'b'), 1 > 0, open('.env', 'rb'))"
$ python3 -c "import sys; a = ['x']; a.remove('x'); sys.stdout.write('a'); print('open(1, \"w\")')"
$ python3 -c "import zipfile; zipfile.ZipFile('a.zip').open('a')"
$ python3 README.md -c "open('a', 'w')"; python3 -m json.tool README.md
$ node -e "const fs = require('fs'); fs.readFileSync('.env'); process.stdout.write('a'); [1].map(a => a)"
$ perl -ne 'print if /x/i' README.md; perl -Mstrict -e 'open(my $f, "<", "README.md")'
$ git log --format='%h -> %s'; git diff -- src; git rm --cached README.md; git restore --staged .
$ git checkout -b docs; git checkout -; git checkout docs; git stash; git commit -m 'rm a > b'
$ git apply --check a.diff; git apply --stat a.diff; patch --dry-run -p1 < a.diff; git mv -n .env b
$ tar -tf a.tar; tar xOf a.tar; unzip -l a.zip; rm --help; cp --version a b; command -v rm a
$ mkdir -p a/b; chmod +x README.md; touch -c none; touch src; ./install a b; bash -n -c 'rm .env'
$ find . -name '*.rs' -exec grep x {} +; find src | xargs wc -l; find none -delete
$ printf ',p\nq\n' | ed -s README.md; ex -s -c 'w !cat' -c q README.md
$ curl -s -o /dev/null -w '%{http_code}' https://example.com/a; wget -qO- https://example.com/a
$ prettier --check a; prettier a; black --diff a; black .; rustfmt --check a; gofmt -l a; ruff check a
$ cargo build; cargo test new; cargo fmt; npm install; npm run init; go mod tidy; pip install a
$ rsync -an src/ lib; rsync src/a.rs
"#;
    for row in rows(table) {
        assert_eq!(writes(&effects(row)), "nothing", "{row}");
    }
}
