//! No file may import itself through other files, since neither could then be read first.
//!
//! A re-export counts as an import of the file that defines the item, and test code is left out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::visit::{self, Visit};
use walkdir::WalkDir;

/// The names from the crate's root to a module or an item. The root's is empty.
type ItemPath = Vec<String>;

/// What one file names, as it is written there.
#[derive(Default)]
struct Module {
    /// What each `use` binds, by the name that it gives.
    bindings: BTreeMap<String, ItemPath>,
    /// Its private `use`s, and the paths in its code.
    mentions: BTreeSet<ItemPath>,
}

impl Module {
    fn add_use(&mut self, mut path: ItemPath, tree: &syn::UseTree, is_private: bool) {
        let (item, name) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_private);
            }
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree, is_private);
                }
                return;
            }
            syn::UseTree::Name(used) => (used.ident.to_string(), used.ident.to_string()),
            syn::UseTree::Rename(used) => (used.ident.to_string(), used.rename.to_string()),
            syn::UseTree::Glob(_) => ("*".into(), "*".into()),
        };
        if item == "self" {
            let name = path.last().cloned().unwrap_or_default();
            self.bindings.insert(name, path.clone());
        } else {
            path.push(item);
            self.bindings.insert(name, path.clone());
        }
        if is_private {
            self.mentions.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_private = matches!(item.vis, syn::Visibility::Inherited);
        self.add_use(Vec::new(), &item.tree, is_private);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    /// `pub(super)` names a module, but takes nothing from it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let names: ItemPath = path
            .segments
            .iter()
            .map(|it| it.ident.to_string())
            .collect();
        // A lone name in lower case is a variable, even where a module has that name too.
        let is_variable = names.len() == 1 && names[0].starts_with(char::is_lowercase);
        if !is_variable {
            self.mentions.insert(names);
        }
        visit::visit_path(self, path);
    }
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<ItemPath, Module>,
}

impl Crate {
    fn read(folder: &Path) -> Self {
        let mut read = Self::default();
        for entry in WalkDir::new(folder) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let file = path.strip_prefix(folder).unwrap();
                read.add(file, &fs::read_to_string(&path).unwrap());
            }
        }
        read
    }

    fn add(&mut self, file: &Path, source: &str) {
        let file = file.with_extension("");
        let mut path: ItemPath = file.iter().map(|it| it.display().to_string()).collect();
        path.pop_if(|name| ["lib", "main", "mod"].contains(&name.as_str()));
        if !path.iter().any(|name| name == "tests") {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(source).unwrap());
            self.modules.insert(path, module);
        }
    }

    /// The module that defines what `path` names when it is written in the module `from`.
    /// `None` for another crate's item.
    fn home_of(&self, from: &[String], path: &[String]) -> Option<ItemPath> {
        let Some((name, rest)) = path.split_first() else {
            return Some(from.into());
        };
        let child = [from, &path[..1]].concat();
        match name.as_str() {
            "crate" => self.home_of(&[], rest),
            "self" => self.home_of(from, rest),
            "super" => self.home_of(from.split_last()?.1, rest),
            _ if self.modules.contains_key(&child) => self.home_of(&child, rest),
            _ => match self.modules.get(from)?.bindings.get(name) {
                // As in `use anyhow::anyhow`, which would otherwise be followed for ever.
                Some(bound) if bound[0] == *name => None,
                Some(bound) => self.home_of(from, &[bound, rest].concat()),
                None => Some(from.into()),
            },
        }
    }

    fn imports(&self, module: &ItemPath) -> BTreeSet<ItemPath> {
        let mut imports = BTreeSet::new();
        for mention in &self.modules[module].mentions {
            // A `use` of another crate ends in the module that holds it, like an item of its own.
            imports.extend(self.home_of(module, mention));
        }
        imports.remove(module);
        imports
    }

    /// The shortest circle through each module that is on one, as text.
    fn circles(&self) -> BTreeSet<String> {
        let circles = self.modules.keys().filter_map(|it| self.circle_through(it));
        circles.map(describe).collect()
    }

    fn circle_through(&self, start: &ItemPath) -> Option<Vec<ItemPath>> {
        let mut seen = BTreeSet::new();
        let mut routes = std::collections::VecDeque::from([vec![start.clone()]]);
        while let Some(route) = routes.pop_front() {
            for next in self.imports(route.last()?) {
                if next == *start {
                    return Some(route);
                }
                if seen.insert(next.clone()) {
                    routes.push_back([&route[..], &[next]].concat());
                }
            }
        }
        None
    }
}

/// Starts with the least module, so that a circle reads the same from each of its members.
fn describe(mut circle: Vec<ItemPath>) -> String {
    let least = (0..circle.len()).min_by_key(|&index| &circle[index]);
    circle.rotate_left(least.unwrap_or(0));
    let name = |path: &ItemPath| [&["crate".to_owned()], &path[..]].concat().join("::");
    circle.iter().map(name).collect::<Vec<_>>().join(" -> ")
}

#[test]
fn no_files_import_each_other() {
    let mut found = Vec::new();
    for entry in fs::read_dir("..").unwrap() {
        let folder = entry.unwrap().path();
        let sources = match folder.file_name().unwrap().to_str() {
            Some("cli") => folder.clone(),
            Some("xtask") => folder.join("src/bin/xtask"),
            _ => folder.join("src"),
        };
        for circle in Crate::read(&sources).circles() {
            found.push(format!("{}: {circle}", sources.display()));
        }
    }
    assert!(found.is_empty(), "import circles:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_re_export_but_not_in_tests() {
    let mut example = Crate::default();
    for (file, source) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A;"),
        ("a.rs", "pub struct A(crate::b::B);"),
        (
            "b/mod.rs",
            "use crate::A; pub struct B; mod tests { use crate::c; }",
        ),
        ("c.rs", "use super::b::B;"),
    ] {
        example.add(Path::new(file), source);
    }
    assert_eq!(example.circles(), ["crate::a -> crate::b".into()].into());
}
