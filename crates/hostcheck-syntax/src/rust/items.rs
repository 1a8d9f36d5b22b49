//! The items of a Rust file, with what it takes to move tests between revisions of it.

use std::ops::Range;

use super::doctest::Doctest;

/// The items of a Rust file.
#[derive(Clone, Debug)]
pub struct Items {
    /// The file as a module, then its items in source order.
    pub items: Vec<Item>,
    /// The line and text of each place where production code asks whether it is under test.
    pub test_switches: Vec<(u32, String)>,
}

/// The kinds of [`Item`] that matter to tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// A module, with or without a body.
    Module,
    /// An `impl` block.
    Implementation,
    /// A function that the test harness runs.
    Test,
    /// A `use` declaration.
    Use,
    /// A call of a macro.
    MacroCall,
    /// A field or a variant.
    Member,
    /// Any other function, type, trait, constant or macro.
    Definition,
}

/// A name that a `use` declaration brings in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedName {
    /// The name, or `*`.
    pub name: String,
    /// The declaration for it alone, without `use` and `;`.
    pub path: String,
}

/// An item, with its attributes and documentation.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// Its name; for an `impl` block, its type's.
    pub name: String,
    /// For an `impl` block, the trait.
    pub implements: String,
    /// The index of the item around it.
    pub parent: Option<usize>,
    /// The line that names it, from 1.
    pub line: u32,
    /// All of it, from its first attribute.
    pub bytes: Range<usize>,
    /// Where it starts after its attributes.
    pub start: usize,
    /// What lies between its braces, if it holds items.
    pub body: Option<Range<usize>>,
    /// Whether it is compiled only for tests, by its own attributes.
    pub test_only: bool,
    /// Its visibility, as written.
    pub visibility: String,
    /// Its `cfg` attributes, as written.
    pub conditions: String,
    /// The value of its `#[path]`.
    pub path: Option<String>,
    /// Its doc comments and literal `#[doc]` attributes.
    pub docs: Vec<Range<usize>>,
    /// The examples in its documentation.
    pub doctests: Vec<Doctest>,
    /// What it imports.
    pub imports: Vec<ImportedName>,
}

impl Items {
    /// The items around an item, outermost first and ending with itself, without the file.
    pub fn ancestry(&self, item: usize) -> Vec<&Item> {
        let mut chain: Vec<_> = std::iter::successors(Some(&self.items[item]), |item| {
            Some(&self.items[item.parent?])
        })
        .collect();
        chain.pop();
        chain.reverse();
        chain
    }

    /// An item's path inside its file, such as `Cart::total`.
    pub fn path_of(&self, item: usize) -> String {
        self.ancestry(item)
            .iter()
            .map(|item| item.name.as_str())
            .collect::<Vec<_>>()
            .join("::")
    }
}
