//! Text files, and files that are taken for them.

use crate::support::*;

#[test]
fn an_edit_keeps_the_text_of_snbt() {
    let (dir, text) = (Sandbox::new(), "# why\r\n{\r\n\thide: false\r\n\tx: 1.5d\r\n}\r\n");
    dir.write("quests/a.snbt", text);
    dir.write("quests/notes.snbt", "# nothing yet\n");
    dir.run("set hide true quests --write").exits(0);
    assert_eq!(dir.read("quests/a.snbt"), text.replace("false", "true").as_bytes());
    dir.run("check quests").exits(0);
}

#[test]
fn json_is_never_saved_as_snbt() {
    let dir = Sandbox::new();
    for (name, text) in [("q.json5", "{a:true,b:0.5}"), ("pack.mcmeta", r#"{"b":0.5}"#), ("q", r#"{"b":0.5}"#)] {
        dir.write(name, text);
        for line in ["set b 2 @", "set b 2 @ --write", "set b 2 @ -o copy", "convert @ copy"] {
            dir.refuses(&line.replace('@', name), "plain JSON");
        }
        dir.run(&format!("set b 2 {name} --from snbt --write")).exits(0);
        assert_eq!(dir.read(name), text.replace("0.5", "2.0").as_bytes());
    }
}
