use crate::{assert_each, assert_exports};

#[test]
fn arity_counts_positional_parameters_without_a_default() {
    assert_each(
        "a.py",
        "f",
        &[
            (
                "2+2",
                "async def f(a, /, b: int, c=1, *rest: str, d, e: int = 2, **more): pass",
            ),
            ("1", "def f(a, *, b): pass"),
            ("1+1", "f = g = lambda a, b=1: a"),
            ("0", "f: Callable = lambda: 0"),
            ("1", "def f(a): pass\nnames = [it for it in globals()]"),
            ("2", "def f(a): pass\ndef f(a, b): pass"),
            ("1", "def g(a): pass\nf = g\ndef g(): pass"),
            (
                "1+1",
                "from typing import overload\n@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...\ndef f(a, b=1): pass",
            ),
            ("1", "if X:\n    def f(a): pass\nelse:\n    def f(b): pass"),
            ("1", "def f(a): pass\nif __name__ == '__main__':\n    f = 3"),
            (
                "absent",
                "def g():\n    def f(a): pass\nclass A:\n    def f(self): pass",
            ),
            ("absent", "def f(a): pass\ndel f"),
            ("absent", "if TYPE_CHECKING:\n    def f(a): pass"),
            ("data", "def f(a): pass\nf = 'text'"),
        ],
    );
}

#[test]
fn what_the_text_cannot_decide_is_not_guessed() {
    assert_each(
        "a.py",
        "f",
        &[
            ("undecided", "@wrap\ndef f(a): pass"),
            (
                "undecided",
                "def final(g): return 1\n@final\ndef f(a): pass",
            ),
            ("undecided", "f = partial(g, 1)"),
            ("undecided", "f = ''.join"),
            ("undecided", "if X:\n    def f(a): pass"),
            (
                "undecided",
                "if X:\n    def f(a): pass\nelse:\n    def f(a, b): pass",
            ),
            (
                "undecided",
                "try:\n    from fast import f\nexcept ImportError:\n    def f(a): pass",
            ),
            ("undecided", "def f(a): pass\nfrom elsewhere import *"),
            (
                "undecided",
                "def f(a): pass\ndef patch():\n    global f\n    f = 1",
            ),
            ("undecided", "def f(a): pass\nglobals().update(more)"),
            ("undecided", "def f(a, b): pass\nf.__defaults__ = (1,)"),
            ("undecided", "def f(a): pass\nfor f in others: pass"),
            ("undecided", "def __getattr__(name): pass"),
            (
                "undecided",
                "class f(metaclass=M):\n    def __init__(self, a): pass",
            ),
            ("undecided", "class f(Exception): pass"),
        ],
    );
}

#[test]
fn a_class_is_called_through_its_nearest_constructor() {
    let source = "class Empty: pass\nclass Base:\n    def __init__(self, a): pass\n    def run(self, a): pass\n\
        \x20   @classmethod\n    def make(cls, a): pass\nclass Left(Base): pass\n\
        class Right(Base):\n    def __init__(self, a, b, c=1): pass\nclass Both(Left, Right): pass\n\
        class Failure(ValueError):\n    def __init__(self, a): pass\n";
    assert_exports(
        &[("a.py", source)],
        &[
            ("Empty", "0"),
            ("Left", "1"),
            ("Both", "2+1"),
            ("Failure", "1"),
            ("Left.run", "2"),
            ("Base.make", "1"),
            ("Base.other", "absent"),
        ],
    );
}

#[test]
fn imports_are_followed_through_the_tree() {
    assert_exports(
        &[
            (
                "src/pkg/__init__.py",
                "from .slug import slug\nfrom pkg.deep.leaf import leaf as renamed\nfrom . import listed\n\
              import pkg.slug as module\nfrom .listed import *\nfrom .open import *\nalias = listed.hidden\n\
              from .loop import loop\nfrom ._native import fast\nfrom .gone import gone\ndef _own(a): pass\n",
            ),
            ("src/pkg/slug.py", "def slug(a): pass"),
            ("src/pkg/deep/leaf.py", "from ..slug import slug as leaf"),
            (
                "src/pkg/listed.py",
                "__all__ = ['a']\n__all__ += ('b',)\ndef a(): pass\ndef b(x): pass\ndef hidden(x, y): pass",
            ),
            (
                "src/pkg/open.py",
                "def shown(x): pass\ndef _unshown(): pass",
            ),
            ("src/pkg/loop.py", "from pkg import loop"),
            ("src/pkg/_native.pyx", ""),
        ],
        &[
            ("slug", "1"),
            ("renamed", "1"),
            ("a", "0"),
            ("b", "1"),
            ("alias", "2"),
            ("shown", "1"),
            ("listed", "data"),
            ("hidden", "absent"),
            ("_unshown", "absent"),
            ("loop", "data"),
            ("fast", "undecided"),
            ("_own", "private"),
            ("gone", "absent"),
        ],
    );
}

#[test]
fn a_syntax_error_elsewhere_changes_nothing() {
    for broken in ["def broken(:", "x = (1,", "class", "x = 'open", "if x\n  y"] {
        let source =
            format!("def e(a): pass\n{broken}\n@wrap\ndef g(a): pass\ndef f(a, b):\n    pass\n");
        assert_exports(
            &[("a.py", &source)],
            &[
                ("e", "1"),
                ("f", "2"),
                ("g", "undecided"),
                ("other", "absent"),
            ],
        );
    }
}
