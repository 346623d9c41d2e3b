use itertools::Itertools;

use super::Format::{self, Json, Settings, Text, Toml, Yaml};
use super::Keyed;

/// Checks that the changes are `keys`, and that every mixture, in either layout and with either line
/// break, is well formed and has just the values that were chosen.
#[track_caller]
fn assert_changes(format: Format, texts: [&str; 2], keys: &[&str]) {
    let saved = texts.map(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    for texts in [texts, [&saved[0], texts[1]], [&saved[0], &saved[1]]] {
        let keyed = Keyed::new(format, texts).unwrap();
        assert_eq!(keyed.changes.iter().map(|change| &change.key).collect_vec(), keys);
        assert!(keyed.is_sound());
        for (base, applied) in (0..2).cartesian_product((0..keys.len()).powerset()) {
            let mixture = keyed.mix(base, &|change| usize::from(applied.contains(&change)));
            format.check(&mixture).unwrap_or_else(|error| panic!("{error} in:\n{mixture}"));
            if let [change] = applied[..] {
                let from_good = Keyed::new(format, [texts[0], &mixture]).unwrap().changes;
                let gist = |value: Option<&str>| value.map(|v| v.split_whitespace().join(" "));
                let values = from_good.iter().map(|change| gist(change.values[1])).collect_vec();
                assert_eq!(values, [gist(keyed.changes[change].values[1])], "{mixture}");
            }
        }
    }
}

/// The good text with these keys as in the bad one.
fn with(format: Format, texts: [&str; 2], keys: &[&str]) -> String {
    let keyed = Keyed::new(format, texts).unwrap();
    keyed.mix(0, &|change| usize::from(keys.contains(&keyed.changes[change].key.as_str())))
}

#[test]
fn json_keeps_its_commas_right() {
    let good = "{\n  // why\n  \"a\": 1, // one\n  \"b\": {\"x\": [1, 2, 3]},\n  \"c\": {}\n}\n";
    let bad = r#"{"c":{"p":1,"q":2},"new":{"y":null},"b":{"x":[1,3,4]}}"#;
    assert_changes(Json, [good, bad], &["c.p", "c.q", "new.y", "b.x[1]", "b.x[2]", "a"]);
    let mixture = with(Json, [good, bad], &["b.x[2]", "new.y"]);
    assert_eq!(mixture, good.replace("3]", "3, 4]").replace("{}", "{},\n  \"new\":{\"y\":null}"));
    assert_changes(Json, ["[1, 2,]", "[{\"a\": 1}, 2, 3]"], &["[0]", "[2]"]);
    assert_changes(Json, ["", "{\"a\": [1, 2], \"b\": 3}"], &["a[0]", "a[1]", "b"]);
}

#[test]
fn yaml_takes_the_indentation_of_its_new_place() {
    let good = "# é\npods:\n- name: web # main\n  port: 80\n- name: db\n  tags: [a, 'b']\nold:\n";
    let bad = "pods:\n    - name: cache\n    - port: 81\n      name: web\n      run: |\n        a\n\n        \
               # b\n    - name: db\n      tags: [a]\n";
    let keys = ["pods[0].name", "pods[1].port", "pods[1].run", "pods[2].tags[1]", "old"];
    assert_changes(Yaml, [good, bad], &keys);
    let mixture = with(Yaml, [good, bad], &["pods[1].run"]);
    assert_eq!(mixture, good.replace("main\n", "main\n  run: |\n    a\n\n    # b\n"));
}

#[test]
fn yaml_documents_come_and_go() {
    let good = "kind: A\nsize: &n 1\nsame: *n\n";
    let bad = "---\nkind: B\n---\n# second\nkind: A\nsize: &n 2\nsame: *n\n";
    assert_changes(Yaml, [good, bad], &["[0].kind", "[1].size"]);
    // The anchor is no key, and the alias cannot do without it.
    assert!(!Keyed::new(Yaml, ["a:\n  x: 1\n", "a: &a\n  x: 1\nb: *a\n"]).unwrap().is_sound());
}

#[test]
fn toml_keys_stay_in_their_tables() {
    let good =
        "a = 1 # one\n\n[t]\nx = [\n  1, # first\n  2,\n]\n\n[[bin]]\nname = 'p'\n[bin.o]\nz = 1\n";
    let bad = "[new]\ns = '''\n two\n'''\n[t]\nx = [2, 3]\ny = { k = 1 }\n\
               [[bin]]\nid = 7\n[[bin]]\nname = 'p'\n[bin.o]\nz = 2\n";
    let keys = ["new.s", "t.x[0]", "t.x[1]", "t.y.k", "bin[0].id", "bin[1].o.z", "a"];
    assert_changes(Toml, [good, bad], &keys);
    assert_eq!(with(Toml, [good, bad], &["t.x[0]"]), good.replace("  1, # first\n", ""));
}

#[test]
fn settings_of_each_dialect() {
    let kernel = ["# CONFIG_A is not set\nCONFIG_B=y\n", "CONFIG_A=m\n#\nCONFIG_C=\"x # y\"\n"];
    assert_changes(Settings, kernel, &["CONFIG_A", "CONFIG_C", "CONFIG_B"]);
    let env = ["export A=1\nKEY=\"two\nB=lines\"", "KEY='one'\nA=2\nL=a\\\nb\n"];
    assert_changes(Settings, env, &["KEY", "A", "L"]);
    let ini = [
        "[s]\ndeps =\n  a\n  b\nread only = no\n",
        "top = 1\n[s]\ndeps = a\nread only = yes\n[t]\nbare\n",
    ];
    assert_changes(Settings, ini, &["top", "s.deps", "s.read only", "t.bare"]);
    let server = ["mem = 4MB\t# min 64kB\n#port = 1\n", "mem = 8MB\n#port = 1\nmem = 1kB # ours\n"];
    assert_changes(Settings, server, &["mem[0]", "mem[1]"]);
    assert_eq!(with(Settings, server, &["mem[1]"]), server[0].replace("4MB", "1kB"));
}

#[test]
fn the_format_follows_from_the_name_or_else_the_text() {
    let guess = |name, text| Format::guess(&[name], ["", text]);
    assert_eq!(guess("a.YML.bak", "{}"), Yaml);
    assert_eq!(guess(".eslintrc", "\u{feff}{}"), Json);
    assert_eq!(guess("Cargo.lock", "[[package]]\nname = 'a'\n"), Toml);
    assert_eq!(guess("config-6.1", "CONFIG_A=y\n"), Settings);
    assert_eq!(guess("redis.conf", "port 1\n"), Settings);
    assert_eq!(guess("nginx.conf", "http {\n  port 1;\n}\n"), Text);
    assert_eq!(guess("notes.txt", "port 1\n"), Text);
}
