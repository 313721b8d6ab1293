//! No file may import itself through other files, since neither could then be read first.
//!
//! Using a re-exported item counts as an import of the file that defines it. The re-export itself
//! counts for nothing, and test code is left out.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// The names from the crate's root to a module or an item. The root's is empty.
type ItemPath = Vec<String>;

/// What one module names, as it is written there.
#[derive(Default)]
struct Module {
    file: PathBuf,
    /// The names of its own items.
    defined: BTreeSet<String>,
    /// What each `use` binds, with the name that it gives. Under `cfg`, a name can come twice.
    bindings: Vec<(String, ItemPath)>,
    /// The modules of its `use …::*`.
    globs: Vec<ItemPath>,
    /// Its private `use`s, and the paths in its code.
    mentions: BTreeSet<ItemPath>,
    /// The functions that it calls by a lone name.
    calls: BTreeSet<String>,
    children: Vec<syn::ItemMod>,
}

impl Module {
    fn bound_to(&self, name: &str) -> impl Iterator<Item = &ItemPath> {
        let bindings = self.bindings.iter();
        bindings.filter_map(move |(bound, path)| (bound == name).then_some(path))
    }

    fn add_use(&mut self, mut path: ItemPath, tree: &syn::UseTree, is_private: bool) {
        match tree {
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
            syn::UseTree::Name(used) => {
                if used.ident != "self" {
                    path.push(used.ident.to_string());
                }
                let name = path.last().expect("`self` follows a module");
                self.bindings.push((name.clone(), path.clone()));
            }
            syn::UseTree::Rename(used) => {
                path.push(used.ident.to_string());
                self.bindings.push((used.rename.to_string(), path.clone()));
            }
            // An enum's variants lead nowhere that the enum itself does not.
            syn::UseTree::Glob(_) if path[path.len() - 1].starts_with(char::is_uppercase) => {}
            syn::UseTree::Glob(_) => self.globs.push(path.clone()),
        }
        if is_private {
            self.mentions.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        let (attributes, name) = match item {
            syn::Item::Const(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Enum(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
            syn::Item::Impl(item) => (&item.attrs, None),
            syn::Item::Mod(item) => (&item.attrs, None),
            syn::Item::Static(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Struct(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Trait(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Type(item) => (&item.attrs, Some(&item.ident)),
            syn::Item::Use(item) => (&item.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        if !attributes.iter().any(marks_test_code) {
            self.defined.extend(name.map(ToString::to_string));
            visit::visit_item(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_private = matches!(item.vis, syn::Visibility::Inherited);
        self.add_use(Vec::new(), &item.tree, is_private);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.children.push(item.clone());
    }

    /// `pub(super)` names a module, but takes nothing from it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// Looks inside macros whose arguments are expressions, such as `vec!` and `format!`.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let expressions = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
        for argument in call.parse_body_with(expressions).into_iter().flatten() {
            self.visit_expr(&argument);
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let syn::Expr::Path(callee) = &*call.func {
            self.calls
                .extend(callee.path.get_ident().map(ToString::to_string));
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: ItemPath = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        // A lone name in lower case is a variable or a function, even if a module has it too.
        let is_value = names.len() == 1 && names[0].starts_with(char::is_lowercase);
        if !is_value {
            self.mentions.insert(names);
        }
        visit::visit_path(self, path);
    }
}

/// `#[test]`, `#[cfg(test)]` or `#[cfg(all(test, …))]`.
fn marks_test_code(attribute: &syn::Attribute) -> bool {
    match &attribute.meta {
        syn::Meta::List(list) if list.path.is_ident("cfg") => {
            let condition = list.tokens.to_string().replace(' ', "");
            condition == "test" || condition.starts_with("all(test,")
        }
        other => other.path().is_ident("test"),
    }
}

/// The file that `#[path = "…"]` or `#[cfg_attr(…, path = "…")]` names.
fn path_attribute(attribute: &syn::Attribute) -> Option<String> {
    let mut meta = attribute.meta.clone();
    if meta.path().is_ident("cfg_attr") {
        let arguments = Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated;
        meta = attribute
            .parse_args_with(arguments)
            .ok()?
            .pop()?
            .into_value();
    }
    if let syn::Meta::NameValue(pair) = meta
        && pair.path.is_ident("path")
        && let syn::Expr::Lit(value) = pair.value
        && let syn::Lit::Str(file) = value.lit
    {
        return Some(file.value());
    }
    None
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<ItemPath, Module>,
    /// The modules whose globs are being searched.
    following_globs: RefCell<BTreeSet<ItemPath>>,
}

impl Crate {
    /// Reads a `lib.rs` or a `main.rs`, and every module under it.
    fn read(root: &Path) -> Self {
        let mut read = Self::default();
        read.add(Vec::new(), root, root.parent().unwrap(), &parse(root));
        read
    }

    /// `folder` holds the files of this module's children.
    fn add(&mut self, path: ItemPath, file: &Path, folder: &Path, items: &[syn::Item]) {
        let mut module = Module {
            file: file.into(),
            ..Module::default()
        };
        for item in items {
            module.visit_item(item);
        }

        for child in std::mem::take(&mut module.children) {
            let name = child.ident.to_string();
            let child_path = |name: &str| [path.clone(), vec![name.into()]].concat();
            if let Some((_, items)) = &child.content {
                self.add(child_path(&name), file, &folder.join(&name), items);
                continue;
            }
            let mut file_names: Vec<_> = child.attrs.iter().filter_map(path_attribute).collect();
            if file_names.is_empty() {
                let is_flat = folder.join(format!("{name}.rs")).exists();
                file_names.push(name.clone() + if is_flat { ".rs" } else { "/mod.rs" });
            }
            // Each platform's file is a child of its own, and the module's name stands for all.
            for file_name in file_names {
                let stem = file_name
                    .trim_end_matches("/mod.rs")
                    .trim_end_matches(".rs");
                let child_file = folder.join(&file_name);
                let items = parse(&child_file);
                self.add(child_path(stem), &child_file, &folder.join(stem), &items);
                module.bindings.push((name.clone(), vec![stem.into()]));
            }
        }
        self.modules.insert(path, module);
    }

    /// The modules that define what `path` names when it is written in the module `from`. There
    /// is none for another crate's item, and there can be one for each platform.
    fn homes(&self, from: &[String], path: &[String]) -> Vec<ItemPath> {
        let Some((name, rest)) = path.split_first() else {
            return vec![from.into()];
        };
        match name.as_str() {
            "crate" => return self.homes(&[], rest),
            "self" => return self.homes(from, rest),
            "super" => return self.homes(&from[..from.len() - 1], rest),
            _ => {}
        }
        let homes = self.homes_without_globs(from, path);
        if !homes.is_empty() {
            return homes;
        }
        self.homes_through_globs(from, path)
    }

    fn homes_through_globs(&self, from: &[String], path: &[String]) -> Vec<ItemPath> {
        // A glob can lead back to its own module, as `use super::*` does under a re-export.
        if !self.following_globs.borrow_mut().insert(from.into()) {
            return Vec::new();
        }
        let sources = self.modules[from].globs.iter();
        let homes = sources
            .flat_map(|glob| self.homes(from, glob))
            .flat_map(|source| self.homes(&source, path))
            .collect();
        self.following_globs.borrow_mut().remove(from);
        homes
    }

    /// As `homes`, if `path` starts with a child, an item or a named `use` of `from`.
    fn homes_without_globs(&self, from: &[String], path: &[String]) -> Vec<ItemPath> {
        let (name, rest) = path.split_first().expect("a path has a name");
        let module = &self.modules[from];
        let child = [from, &path[..1]].concat();
        if self.modules.contains_key(&child) {
            return self.homes(&child, rest);
        }
        if module.defined.contains(name) {
            return vec![from.into()];
        }
        module
            .bound_to(name)
            // As in `use anyhow::anyhow`, which would otherwise be followed for ever.
            .filter(|bound| bound[0] != *name)
            .flat_map(|bound| self.homes(from, &[bound, rest].concat()))
            .collect()
    }

    /// The other files that each file imports.
    fn imports(&self) -> Imports<'_> {
        let mut imports = Imports::new();
        for (path, module) in &self.modules {
            let called = module.calls.iter().flat_map(|name| module.bound_to(name));
            let files = module
                .mentions
                .iter()
                .chain(called)
                .flat_map(|mention| self.homes(path, mention))
                .map(|home| self.modules[&home].file.as_path())
                .filter(|&file| file != module.file);
            imports.entry(&module.file).or_default().extend(files);
        }
        imports
    }
}

type Imports<'a> = BTreeMap<&'a Path, BTreeSet<&'a Path>>;

fn parse(file: &Path) -> Vec<syn::Item> {
    let source = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    let parsed = syn::parse_file(&source).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    parsed.items
}

/// The shortest circle through each file that is on one, with names relative to the root's folder.
fn circles(root: &Path) -> BTreeSet<String> {
    let read = Crate::read(root);
    let imports = read.imports();
    imports
        .keys()
        .filter_map(|file| circle_through(&imports, file))
        .map(|circle| describe(circle, root.parent().unwrap()))
        .collect()
}

fn circle_through<'a>(imports: &Imports<'a>, start: &'a Path) -> Option<Vec<&'a Path>> {
    let mut seen = BTreeSet::new();
    let mut routes = VecDeque::from([vec![start]]);
    while let Some(route) = routes.pop_front() {
        for &next in &imports[route.last()?] {
            if next == start {
                return Some(route);
            }
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}

/// Starts with the least file, so that a circle reads the same from each of its members.
fn describe(mut circle: Vec<&Path>, folder: &Path) -> String {
    let least = (0..circle.len()).min_by_key(|&index| circle[index]);
    circle.rotate_left(least.unwrap_or(0));
    let names: Vec<_> = circle
        .iter()
        .map(|file| file.strip_prefix(folder).unwrap().display().to_string())
        .collect();
    names.join(" -> ").replace('\\', "/")
}

#[test]
fn no_files_import_each_other() {
    let mut folders = Vec::new();
    for parent in ["..", "../../examples"] {
        for entry in fs::read_dir(parent).unwrap() {
            folders.push(entry.unwrap().path());
        }
    }
    folders.sort();

    let mut found = Vec::new();
    for folder in folders {
        let roots = [
            "main.rs",
            "src/lib.rs",
            "src/main.rs",
            "src/bin/xtask/main.rs",
        ];
        for root in roots.map(|root| folder.join(root)) {
            if root.exists() {
                let named = |circle| format!("{}: {circle}", root.display());
                found.extend(circles(&root).into_iter().map(named));
            }
        }
    }
    assert!(found.is_empty(), "import circles:\n{}", found.join("\n"));
}

/// The circles of a crate with the modules `a` and `b`, whose root also holds `root_source`.
fn example_circles(root_source: &str, a_source: &str, b_source: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    fs::create_dir(folder.path().join("b")).unwrap();
    fs::write(&root, format!("mod a; mod b; {root_source}")).unwrap();
    fs::write(folder.path().join("a.rs"), a_source).unwrap();
    fs::write(folder.path().join("b/mod.rs"), b_source).unwrap();
    circles(&root).into_iter().collect()
}

#[test]
fn a_circle_is_found_through_re_exports_globs_and_macros() {
    let a = "pub struct A(crate::b::B);";
    for (root, b) in [
        ("pub use a::A;", "use crate::A; pub struct B;"),
        ("pub use a::*;", "use crate::A; pub struct B;"),
        ("pub use a::A;", "use super::*; pub struct B(A);"),
        ("", "pub struct B; fn f() { vec![crate::a::A]; }"),
    ] {
        assert_eq!(example_circles(root, a, b), ["a.rs -> b/mod.rs"], "{b}");
    }
}

#[test]
fn a_parent_that_calls_what_it_re_exports_imports_its_child() {
    let root = "pub use a::f; struct R; fn main() { f() }";
    let found = example_circles(root, "use crate::R; pub fn f() {}", "");
    assert_eq!(found, ["a.rs -> lib.rs"]);
}

#[test]
fn a_circle_is_found_through_each_platforms_file() {
    let root = r#"
        #[cfg_attr(unix, path = "a.rs")]
        #[cfg_attr(not(unix), path = "b/mod.rs")]
        mod host;
        struct R(host::H);
    "#;
    let host = "pub struct H(crate::R);";
    let found = example_circles(root, host, host);
    assert_eq!(found, ["a.rs -> lib.rs", "b/mod.rs -> lib.rs"]);
}

#[test]
fn test_code_and_inline_modules_make_no_false_circle() {
    let root = "struct B; struct R(a::A);";
    let a = "pub struct A(crate::b::B);";
    for b in [
        "pub struct B; #[cfg(test)] mod fixture { use crate::a::A; }",
        "pub struct B; #[test] fn t() { crate::a::A; }",
        "pub struct B; mod inline { use super::B; }",
    ] {
        assert_eq!(example_circles(root, a, b), [""; 0], "{b}");
    }
}
