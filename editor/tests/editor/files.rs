//! Every level and prefab in the editor.

use crate::remote::{Remote, TINY, with_editor};
use fyroxed_base::Message;
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

fn scenes_in(folder: &Path) -> Vec<PathBuf> {
    let mut scenes = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            scenes.extend(scenes_in(&path));
        } else if path.extension().is_some_and(|it| it == "rgs") {
            scenes.push(path);
        }
    }
    scenes.sort();
    scenes
}

fn close_tab(editor: &Remote) {
    editor.ask(|editor| {
        let id = editor.scenes.current_scene_entry_ref().id;
        editor.message_sender.send(Message::CloseScene(id));
    });
}

fn region_name(line: &str) -> Option<&str> {
    Some(line.split_once('[')?.0.trim())
}

/// A scene file's names and values, without the sound listener and sources, which are the editor's.
/// Settings that are not `known` are left out too: they were added since the file was last saved.
fn words<'a>(file: &'a str, known: &HashSet<&str>) -> Vec<&'a str> {
    let (mut lines, mut words) = (file.lines(), Vec::new());
    while let Some(line) = lines.next() {
        if let Some(indent) = line.strip_suffix("Sources[]") {
            lines.find(|line| line.strip_prefix(indent) == Some("}"));
        } else if let Some((indent, _)) = line.split_once("TrackBindings[") {
            // A hash map, whose items are saved in any order.
            let items = lines
                .by_ref()
                .take_while(|line| line.strip_prefix(indent) != Some("}"));
            let mut items: Vec<_> = items
                .filter_map(|line| Some(line.split_once('[')?.1))
                .collect();
            items.sort_unstable();
            words.extend(items);
        } else if let Some(name) = region_name(line).filter(|name| !known.contains(name)) {
            let (indent, _) = line.split_once(name).unwrap();
            if !line.ends_with("{}") {
                lines.find(|line| line.strip_prefix(indent) == Some("}"));
            }
        } else if !line.trim_start().starts_with("Listener[Basis") {
            words.extend(line.trim().split([':', ';', ' ', '>']));
        }
    }
    words
}

/// Fyrox normalises each rotation that it loads, which can change the last digit.
fn is_same(a: &str, b: &str) -> bool {
    a == b || matches!((a.parse::<f64>(), b.parse::<f64>()), (Ok(a), Ok(b)) if (a - b).abs() < 1e-6)
}

#[test]
fn every_scene_opens_and_saves_with_nothing_lost() {
    with_editor(TINY, |editor| {
        let scenes = scenes_in(Path::new("data"));
        assert!(scenes.len() > game::game().levels().count());
        for path in scenes {
            let before = fs::read_to_string(&path).unwrap();
            editor.open(&path);
            editor.save();
            editor.wait_for_log(&format!("{} was successfully saved", path.display()));
            close_tab(editor);
            let after = fs::read_to_string(&path).unwrap();
            let known = before.lines().filter_map(region_name).collect();
            let (before, after) = (words(&before, &known), words(&after, &known));
            let changed = before.iter().zip(&after).find(|(a, b)| !is_same(a, b));
            assert_eq!(changed, None, "in {}", path.display());
            assert_eq!(before.len(), after.len(), "in {}", path.display());
        }
        assert_eq!(editor.complaints(), [""; 0]);
    });
}
