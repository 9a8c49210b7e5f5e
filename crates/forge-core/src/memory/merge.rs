//! Merges two branches' `lessons.yaml` a lesson at a time. A merge by lines cannot tell a deletion
//! from the addition beside it.

use std::collections::{BTreeMap, BTreeSet};

use forge_memory::lesson::Lesson;

use super::file;
use super::listing::{Entry, Parts, line_end};

/// A merged file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    /// Its text, with git's markers around what could not be settled.
    pub text: String,
    /// Whether it has none of those.
    pub is_clean: bool,
}

/// Their common ancestor, ours and theirs, merged. `None` if they cannot be taken apart.
pub fn merge(texts: [&str; 3]) -> Option<Merged> {
    let [base, ours, theirs] = texts.map(Parts::of);
    let (base, ours, theirs) = (base?, ours?, theirs?);
    let mut is_clean = true;
    let keyed = [&base, &ours, &theirs].map(|parts| {
        // A person may copy a lesson, ID and all, to start the next.
        let mut copies = BTreeMap::<_, usize>::new();
        Vec::from_iter(parts.entries.iter().map(|entry| {
            let copy = copies.entry(&entry.lesson.id).and_modify(|it| *it += 1).or_default();
            ((&entry.lesson.id, *copy), entry)
        }))
    });
    let entries = String::from_iter(aligned(&keyed).into_iter().map(|(_, sides)| {
        entry(sides).unwrap_or_else(|| {
            is_clean = false;
            let [_, ours, theirs] = sides.map(|side| side.map_or("", |entry| &entry.text));
            format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n")
        })
    }));
    let head = match settled([&base.head, &ours.head, &theirs.head]) {
        // Both branches began the file.
        None if base.head.is_empty() => &ours.head,
        head => head?,
    };
    let text = [head, &*entries, settled([&base.tail, &ours.tail, &theirs.tail])?].concat();
    (!is_clean || file::read(&text).is_ok()).then_some(Merged { text, is_clean })
}

/// The side that changed, unless both did and differ.
fn settled<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == theirs || theirs == base { Some(ours) } else { (ours == base).then_some(theirs) }
}

/// What each side has under every key: in our order, with theirs alone before what follows it there.
fn aligned<K: Ord + Clone, V: Copy>(sides: &[Vec<(K, V)>; 3]) -> Vec<(K, [Option<V>; 3])> {
    let maps = sides.each_ref().map(|side| BTreeMap::from_iter(side.iter().cloned()));
    let (mut before, mut waiting) = (BTreeMap::new(), Vec::new());
    for (key, _) in &sides[2] {
        match maps[1].contains_key(key) {
            true => _ = before.insert(key, std::mem::take(&mut waiting)),
            false => waiting.push(key),
        }
    }
    let ours =
        sides[1].iter().flat_map(|(key, _)| before.remove(key).into_iter().flatten().chain([key]));
    let keys = ours.chain(waiting);
    keys.map(|key| (key.clone(), maps.each_ref().map(|map| map.get(key).copied()))).collect()
}

/// The merged text of one lesson, which is empty if it is gone.
fn entry(sides: [Option<&Entry>; 3]) -> Option<String> {
    if let Some(text) = settled(sides.map(|side| side.map(|entry| &entry.text))) {
        return Some(text.cloned().unwrap_or_default());
    }
    let [base, Some(ours), Some(theirs)] = sides else {
        // A deletion beats a change to the comments around it, and no other.
        return settled(sides.map(|side| side.map(|entry| &entry.lesson))).map(|_| String::new());
    };
    let (earlier, mut merged, other) =
        (base.and_then(Entry::fields), ours.fields()?, theirs.fields()?);
    let own = std::mem::take(&mut merged.keyed);
    let keyed = [earlier.as_ref().map_or(&[][..], |it| &it.keyed), &own, &other.keyed];
    let keyed = keyed.map(|side| Vec::from_iter(side.iter().map(|(key, text)| (key, text))));
    let mut disputed = BTreeSet::new();
    for (key, texts) in aligned(&keyed) {
        let text = settled(texts).unwrap_or_else(|| {
            disputed.insert(key.as_str());
            texts[1].or(texts[2])
        });
        merged.keyed.extend(text.map(|text| (key.clone(), text.clone())));
    }
    let leads = [earlier.as_ref().map_or("", |it| &it.lead), &merged.lead, &other.lead];
    merged.lead = settled(leads).map_or_else(|| leads[1..].concat(), str::to_owned);
    // Both branches may have learned it, each at its own moment.
    disputed.remove("added");
    let details = [base.map_or(&Lesson::default(), |it| &it.lesson), &ours.lesson, &theirs.lesson]
        .map(Lesson::details);
    for at in 0..details[0].len() {
        let (key, values) = (details[0][at].0, details.each_ref().map(|side| &side[at].1));
        if disputed.remove(key) {
            let value = match values.map(|value| value.as_array()) {
                [Some(base), Some(ours), Some(theirs)] => {
                    let kept = ours.iter().filter(|it| theirs.contains(it) || !base.contains(it));
                    let new = theirs.iter().filter(|it| !ours.contains(it) && !base.contains(it));
                    kept.chain(new).cloned().collect()
                }
                _ => settled(values)?.clone(),
            };
            merged.set(key, &value, line_end(&ours.text));
        }
    }
    merged.entry().filter(|_| disputed.is_empty()).map(|entry| entry.text)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use proptest::prelude::*;

    use super::*;

    fn check(entries: [&str; 3]) -> String {
        let texts = entries.map(|entries| format!("lessons:\n{entries}"));
        merge(texts.each_ref().map(String::as_str)).unwrap().text.replacen("lessons:\n", "", 1)
    }

    #[test]
    fn both_sides_changes_to_one_lesson_are_kept() {
        let base = "- id: a\n  rule: Old\n  tags: [x, y]\n";
        let ours = "# Ours\n- id: a\n  rule: New\n  tags: [x, y, o]  # why\n";
        let theirs = "- id: a\n  rule: Old\n  tags: [y, t]\n  paths: [db/]\n";
        assert_snapshot!(check([base, ours, theirs]), @r#"
        # Ours
        - id: a
          rule: New
          tags: ["y","o","t"]  # why
          paths: [db/]
        "#);
    }

    #[test]
    fn what_only_a_person_can_settle_is_a_conflict() {
        let [base, ours, theirs] =
            ["Old", "Mine", "Yours"].map(|rule| format!("- id: a\n  rule: {rule}\n"));
        assert_eq!(
            check([&base, &ours, &theirs]),
            format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n")
        );
        assert!(check([&base, "", &theirs]).starts_with("<<<<<<< ours\n=======\n"));
        assert_eq!(check([&base, "", &format!("# A note\n{base}")]), "");
        assert_eq!(merge(["", "lessons: [{rule: a}]", ""]), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_either_side_deleted_is_gone_and_what_either_added_is_there(sides: [[bool; 6]; 3]) {
            let rules = |has: &dyn Fn(usize) -> bool| BTreeSet::from_iter((0..6).filter(|&at| has(at)).map(|at| format!("r{at}")));
            let texts = sides.map(|side| String::from_iter(rules(&|at| side[at]).iter().map(|it| format!("- rule: {it}\n"))));
            let merged = file::read(&check(texts.each_ref().map(String::as_str))).unwrap();
            let [base, ours, theirs] = sides;
            let expected = rules(&|at| if base[at] { ours[at] && theirs[at] } else { ours[at] || theirs[at] });
            prop_assert_eq!(BTreeSet::from_iter(merged.into_iter().map(|it| it.rule)), expected);
        }
    }
}
